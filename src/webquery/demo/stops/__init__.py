"""The commands of the tour, by topic. `tour.all_stops` loads every module here.

A module may have a list `STOPS`; `prepare`, to write the files that they need; and
`serve`, to start a server for `webquery demo --serve`.
"""
