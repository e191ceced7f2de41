"""One module a command: a function of a workspace that returns what `--json` prints."""
