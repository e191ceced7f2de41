"""Stored protocols and gradings, with the keys that were added since they were written.

Each key gets the value that its absence meant. Nothing on disk is rewritten.
"""

from typing import Any

Stored = dict[str, Any]


def upgraded_protocol(stored: Stored) -> Stored:
    stored["stop"].setdefault("planned", None)
    stored["settle"] = {"overtime": "usual", "shortened": "winner", "retired": "void"} | stored["settle"]
    for spec in stored["forecasters"].values():
        if spec["kind"] == "market":
            spec.setdefault("max_lag", "any")
            spec.setdefault("sums", None)
    return stored


def upgraded_grading(stored: Stored) -> Stored:
    stored.setdefault("corrects", None)
    stored.setdefault("other_markets", {})
    stored.setdefault("events", "home and away")
    for analysis in filter(None, [stored, stored["amended"]]):
        analysis.setdefault("impossible_quotes", {})
        analysis["describe"].setdefault("numbers", {})
        analysis.setdefault("lost", [])
        analysis.setdefault("redated", [])
        for finding in analysis["hypotheses"].values():
            finding.setdefault("doubts", None)
        for row in analysis["leaderboard"]:
            high = row["against_market"]["high"]
            ahead = analysis["finished"] and row["rank"] and high is not None and high < 0
            row.setdefault("beats_market", bool(ahead))
            row.setdefault("doubts", None)
    return stored
