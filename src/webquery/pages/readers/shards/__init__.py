"""Fetch and read pages in tasks, each of which has a few hosts to itself for a few seconds.

Enter at `reader.ShardingReader`, which forms tasks by `dividing` its `queues`. `task` is what a
worker runs; `messages` and `packing` are what passes between them. The `workers` are a Dask cluster
or, where the `rules` say so, local `processes`, whose program is `child`.
"""
