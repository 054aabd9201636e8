"""Paths over the web: the automaton, the walk, pagination and form steps."""
