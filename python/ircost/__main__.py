"""The `ircost` command, which is the program that the package carries."""

import os
import sys

from ._program import PROGRAM


def main() -> None:
    os.execv(PROGRAM, ["ircost", *sys.argv[1:]])


if __name__ == "__main__":
    main()
