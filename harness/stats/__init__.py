"""Tests of forecasts, as pure functions of arrays."""
