"""The static site: the ledger's pages as HTML, and the live pages around them."""
