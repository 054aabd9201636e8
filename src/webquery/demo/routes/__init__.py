"""Pages made by code. Each module names its `SITE`, and maps paths to answers in `ROUTES`."""
