"""A document's rows."""
