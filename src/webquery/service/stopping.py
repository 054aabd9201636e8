"""How the server asks a worker's job to end early, and still to give what it has."""

import threading

STOP = "stop"
"""The message that the server sends in place of a call."""

asked_to_stop = threading.Event()
"""In a worker, whether that message has come since the present job began."""
