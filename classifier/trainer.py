"""The child process that trains, so that torch's memory goes back to the system afterwards.

Its argument is the descriptor of a connection to the parent, which sends lists of examples and then an empty
list. It answers with ("progress", step, done, total) until ("trained", model bytes, held-out scores).
"""

import os
import sys
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import Connection

from classifier.training import train


def main() -> None:
    parent: Connection = Connection(int(sys.argv[1]))
    parent.send(("ready",))
    with suppress(EOFError, ConnectionError):  # the parent has gone
        examples = chain.from_iterable(iter(parent.recv, []))
        model, held_out = train(examples, lambda *progress: parent.send(("progress", *progress)))
        parent.send(("trained", model.to_bytes(), held_out))
    os._exit(0)  # torch takes a noticeable time to unload


if __name__ == "__main__":
    main()
