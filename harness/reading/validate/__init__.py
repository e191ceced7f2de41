"""From text in our columns to checked tables."""
