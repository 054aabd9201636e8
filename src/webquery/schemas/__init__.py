"""What a document is expected to hold, and counts of what it lacks."""
