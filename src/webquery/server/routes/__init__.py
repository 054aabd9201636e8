"""The routes of the API, one a file."""
