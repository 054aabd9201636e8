"""Mashups: parts of several sites on one page, described in WACDL."""
