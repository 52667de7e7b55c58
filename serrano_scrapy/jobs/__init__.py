"""A job's branches, and the ledgers that remember them."""
