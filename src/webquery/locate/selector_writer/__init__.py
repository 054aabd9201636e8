"""Writes selectors that are short and likely to last, all from the ranked `steps` of an element.

`picked` writes them for the picker's areas, `records` for a list, and `relative` for a field.
`clicked` chooses among these for a click in a document's tree.
"""
