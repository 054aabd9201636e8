"""Run tasks on a Dask cluster, for --cluster.

`cluster.Cluster` submits them, and `reader.ClusterReader` has the pages read there that the run
must fetch itself. All other pages go by `shards`.
"""
