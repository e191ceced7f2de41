"""The vocabulary that every other package shares: events, markets, scores, tables and times. No I/O."""
