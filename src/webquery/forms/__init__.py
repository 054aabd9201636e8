"""A form's conditions, and the request that submits it."""
