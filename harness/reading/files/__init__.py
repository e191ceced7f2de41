"""From each kind of file to a sheet of text under its headers."""
