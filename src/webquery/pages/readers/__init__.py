"""Readers, which fetch pages and run extractors on them.

Enter at `protocol.Reader`. `local` works in this process, and `pool` reads in worker processes.
`shards` wraps one of them, and hands whole hosts to tasks, which `dask` runs on a cluster.
`pages.store` picks from the settings.
"""
