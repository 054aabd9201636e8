"""Read pages on the other cores of this machine, for --workers.

Enter at `reader.PoolReader`. `sizing` decides how many workers to start, `process` is the run's
side of a worker, and `child` is the program that it runs.
"""
