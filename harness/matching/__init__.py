"""From sealed rows to events: which game a row is about, when it started and how it ended."""
