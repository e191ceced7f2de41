"""From events to arrays: each question, every forecaster's answer to it, and what happened."""
