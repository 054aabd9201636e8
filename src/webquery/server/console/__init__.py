"""The console: one page that works as a plain form, and that the scripts in `static/` enhance.

Enter at `routes.router`. `listing` serves the Get rows tab. Each module here with a `run_` function
is a job that runs in a worker process.
"""
