"""Pulling games, prices, results and forecasts from outside the lab."""
