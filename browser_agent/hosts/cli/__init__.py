"""The `browser-agent` command. `commands` declares each one, and a file of its name carries it out."""

import sys


def main() -> None:
    try:
        from . import commands  # slow enough for Ctrl-C to come in the middle

        commands.main()
    except KeyboardInterrupt:
        sys.exit(130)
