"""Markdown pages and their charts. They show finished figures, and compute no statistics."""
