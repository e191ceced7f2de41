"""The lab's append-only history: its entries, the files they seal, and the proof of their times."""
