"""Find a query's web ranges, fill them, and hand the rest to DuckDB."""
