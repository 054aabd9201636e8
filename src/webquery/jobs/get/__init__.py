"""`get` and `suggest`: from a URL to the query that reads its listing.

`survey` looks at a listing's first pages, and `query` writes the SQL for all of them.
`neighbours` and `repeats` tell whether that needs `[next]*` and `DISTINCT`, and `late_fields`
reports what the survey came too early to see.
"""
