"""The sample web that ships with webquery, and the tour on it."""
