"""Query the web like a database, and learn what each answer is missing."""
