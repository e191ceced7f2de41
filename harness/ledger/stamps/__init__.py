"""Time stamps: outside authorities that vouch for when an entry existed."""
