"""Reads records with no selector given, for `MATCHES AUTO`, `get`, `suggest` and the picker.

`choice.choose` picks a listing's main list by its `ranking`, and gives it as a `RecordSpec`.
`columns` and `tables` propose its columns from `candidates`, which `roles`, `column_names` and
`column_types` name and type. `examples` finds values that a user sees, and `details` the fields of
the pages that records link to.
`picked` gives the fields that a user of the console clicks.
`resolving` and `merging` serve `MATCHES AUTO`, and `query_text` writes a range as SQL.
"""
