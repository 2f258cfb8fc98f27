#!/usr/bin/env python3
"""The `spamweb` command, in a checkout."""

from spamweb.cli import main

if __name__ == "__main__":
    main()
