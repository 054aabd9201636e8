"""Fetch and read pages in tasks, each of which has a few hosts to itself for a few seconds.

Enter at `reader.ShardingReader`, which forms the tasks from its `queues`. `task` is what a worker
runs, and `messages` is what passes between them. The `workers` are a Dask cluster or the local
`processes`, whose program is `child`.
"""
