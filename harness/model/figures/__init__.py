"""What a grading holds: the JSON that is stored, printed by `grade --json` and shown on pages.

A figure that does not exist is None. Moments are ISO 8601 in UTC, and days are in the lab's zone.
"""
