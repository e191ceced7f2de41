"""From what has been read to batches in the ledger."""
