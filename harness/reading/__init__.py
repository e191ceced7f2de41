"""From a file, bytes or a DataFrame to validated tables."""
