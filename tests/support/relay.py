"""A relay in front of a local server, whose connections a test can count, cut or silence."""

import selectors
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, target_port):
        self.target_port, self.connections = target_port, 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._open, self._silenced = set(), set()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def cut(self):
        for client in self._open.copy():
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def silence(self):
        """Open connections stay open, but carry nothing, as when a router forgets them."""
        self._silenced |= self._open

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                self._open.add(client)
                threading.Thread(target=self._carry, args=(client,), daemon=True).start()

    def _carry(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self.target_port)) as server:
            selector = selectors.PollSelector()
            for source, target in ((client, server), (server, client)):
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                selector.register(source, selectors.EVENT_READ, target)
            while (key := selector.select()[0][0]) and (data := key.fileobj.recv(2**16)):
                if client not in self._silenced:
                    key.data.sendall(data)
        self._open.discard(client)
