"""A loopback server that says whatever bytes a test wants, HTTP or not."""

import socketserver
import threading


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class RawServer:
    """Calls `routes[target](socket)`, and keeps the connection only if that returns True."""

    def __init__(self):
        self.routes = {}
        self.request_lines = []
        self.connections = 0
        self.closing = threading.Event()
        raw = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                raw.connections += 1
                while line := self.rfile.readline().decode().strip():
                    length = 0
                    while field := self.rfile.readline().strip().lower():
                        if field.startswith(b"content-length:"):
                            length = int(field[15:])
                    self.rfile.read(length)
                    raw.request_lines.append(line.rpartition(" ")[0])
                    if raw.routes.get(line.split()[1], _not_found)(self.request) is not True:
                        return

        self._server = _Server(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def route(self, target, answer):
        self.routes[target] = answer
        return self.origin + target

    def say(self, target, data, *, then_stall=False, keep=False):
        def answer(connection):
            connection.sendall(data)
            if then_stall:
                self.closing.wait()
            return keep

        return self.route(target, answer)

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def _not_found(connection):
    connection.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
    return True
