"""The long soak: python -m tests.bench.soak [MESSAGES [KILLS [SEED]]]. DATABASE_URL and REDIS_URL are passed on."""

import json
import sys
import tempfile
from pathlib import Path

from tests.support.site import Site
from tests.support.soak import Soak


def main(messages=5_000, kills=50, seed=1):
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(Soak(Site(Path(folder)), seed).run(messages, kills), indent=2))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
