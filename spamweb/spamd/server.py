"""One process's connections. No client, however slow or large, holds up another."""

import asyncio
import logging
import socket
import time
from collections.abc import Sequence
from contextlib import suppress

from spamweb.operations import tally
from spamweb.spamd import protocol
from spamweb.spamd.answering import LIGHT_BYTES, Answerer
from spamweb.spamd.protocol import Code, Refusal, Request

CLIENT_SECONDS = 30.0  # to send a request, and again to take the reply
LINGER_SECONDS = 2
MAX_CONNECTIONS = 500
MAX_HEAVY_BYTES = 128 * 2**20  # of the large messages that are on their way in or waiting their turn
CHUNK_BYTES = 2**16

log = logging.getLogger(__name__)


class Server:
    def __init__(self, listeners: Sequence[socket.socket]) -> None:
        self._listeners = listeners
        self._answerer = Answerer()
        self._clients: dict[asyncio.Task[None], None] = {}  # oldest first
        self._heavy: dict[socket.socket, int] = {}

    async def run(self, stop: asyncio.Event) -> None:
        async with asyncio.TaskGroup() as group:
            accepting = [group.create_task(self._accept(listener)) for listener in self._listeners]
            await stop.wait()
            for task in accepting:
                task.cancel()
        if self._clients:
            await asyncio.wait(self._clients, timeout=LINGER_SECONDS)
        self._answerer.recorder.close(patience_seconds=5)

    async def _accept(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await self._answerer.has_room()  # until then, clients wait in the socket's backlog, and lose nothing
            try:
                client, _ = await loop.sock_accept(listener)
            except OSError as error:
                log.warning("Could not accept a connection: %s", error)
                await asyncio.sleep(0.1)
                continue
            if len(self._clients) >= MAX_CONNECTIONS:  # honest clients are done in milliseconds
                oldest = next(iter(self._clients))
                del self._clients[oldest]
                oldest.cancel()
            task = loop.create_task(self._attend(client))
            self._clients[task] = None
            task.add_done_callback(lambda done: self._clients.pop(done, None))
            await asyncio.sleep(0)  # serve it before taking another, which an idle process could have

    async def _attend(self, client: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        try:
            with client, suppress(OSError):  # the client has left, or takes no reply
                reply, is_all_read = await self._converse(client)
                async with asyncio.timeout(CLIENT_SECONDS):
                    await loop.sock_sendall(client, reply)
                if not is_all_read:  # closing now would reset the connection, and lose the reply
                    self._heavy.pop(client, None)
                    client.shutdown(socket.SHUT_WR)
                    async with asyncio.timeout(LINGER_SECONDS):
                        while await loop.sock_recv(client, 16 * CHUNK_BYTES):
                            await asyncio.sleep(0)
        finally:
            self._heavy.pop(client, None)

    async def _converse(self, client: socket.socket) -> tuple[bytes, bool]:
        try:
            request, body = await self._receive(client)
            if request.command in protocol.WITHOUT_MESSAGE:
                return protocol.WITHOUT_MESSAGE[request.command], False
            began = time.monotonic()
            reply = await self._answerer.answer(request, body)
            tally.time_spamd(time.monotonic() - began)
            return reply, True
        except Refusal as refusal:
            tally.add("spamd_refusals", refusal.code.name)
            return refusal.reply, False
        except ConnectionError:
            raise
        except Exception:
            log.exception("A request failed")
            tally.add("spamd_refusals", Code.EX_SOFTWARE.name)
            return Refusal(Code.EX_SOFTWARE, "something unexpected went wrong. The log has more").reply, False

    async def _receive(self, client: socket.socket) -> tuple[Request, bytes]:
        data = bytearray()
        try:
            async with asyncio.timeout(CLIENT_SECONDS):
                while not (head := protocol.read_head(data)):
                    if not await self._read_more(client, data):
                        raise Refusal(Code.EX_PROTOCOL, "the headers are cut short") if data else ConnectionError
                request, start = head
                if request.command in protocol.WITHOUT_MESSAGE:
                    return request, b""
                del data[:start]
                while (request.length is None or len(data) < request.length) and await self._read_more(client, data):
                    protocol.check_size(len(data) if request.length is None else 0)
        except TimeoutError as error:
            raise Refusal(Code.EX_TIMEOUT, f"no whole request came in {CLIENT_SECONDS:g} seconds") from error
        if request.length is not None:
            if len(data) < request.length or data[request.length :].strip():  # some clients add a line end
                raise Refusal(Code.EX_PROTOCOL, f"Content-length is {request.length}, but {len(data)} bytes came")
            del data[request.length :]
        return request, bytes(data)

    async def _read_more(self, client: socket.socket, data: bytearray) -> bool:
        if len(data) > LIGHT_BYTES:
            self._heavy[client] = len(data)
            if sum(self._heavy.values()) > MAX_HEAVY_BYTES:
                raise Refusal(Code.EX_TEMPFAIL, "too many large messages at once")
            await asyncio.sleep(0)  # a quick sender would otherwise never give way
        chunk = await asyncio.get_running_loop().sock_recv(client, max(CHUNK_BYTES, len(data) // 16))
        data += chunk
        return bool(chunk)
