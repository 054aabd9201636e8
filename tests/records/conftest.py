from support.datasette_app import datasette

__all__ = ["datasette"]
