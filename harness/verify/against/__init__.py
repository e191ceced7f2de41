"""Compares a lab's starts, results, stats and voids with a file that the reader trusts."""
