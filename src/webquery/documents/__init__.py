"""Bytes to one tree model, with its links and text."""
