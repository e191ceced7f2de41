"""From questions to figures: differences, stops, verdicts, accounting and disclosures."""
