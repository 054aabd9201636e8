"""Finds elements in a page and writes selectors for them, for suggestions, hints and mashups.

- `lists` finds a list, and `alignment` the `fields` that its items share, some by their `labels`.
  `surroundings` finds what belongs to them but lies outside.
- `selector_writer` writes selectors, from the names that `class_names` accepts.
- `areas.locate` finds a mashup's area again after the page has changed, by its path (`paths`),
  its recorded traits (`signatures`) and the most similar element (`similarity`).
  `other_lists` tells the list that was meant from one such as "Popular".
"""
