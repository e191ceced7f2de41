"""Which of a file's columns are which of ours."""
