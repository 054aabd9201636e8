"""The built-in `[next]` step: finds the next page of a listing, in HTML, JSON or XML."""
