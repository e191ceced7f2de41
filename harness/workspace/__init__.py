"""A lab's folder, opened: its settings, clock and draft protocols."""
