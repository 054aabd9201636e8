"""The Get rows tab: from a URL to a listing's rows, and from clicks in its page to columns.

Enter at `routes.router`. The browser keeps the `draft` of the query and the `first_page`, and sends
them with each call. `reading`, `picking` and `page_copy` are jobs that run in worker processes.
`archives` holds what was fetched, so that a change of columns needs no second crawl.
"""
