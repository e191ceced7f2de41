"""Protocols: their keys, the checks across keys, their plain-English restatement and templates."""
