"""What an author should see to, and why a row did or did not count."""
