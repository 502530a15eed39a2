"""The command line."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("marey")
    os.execve(program, ["marey", *sys.argv[1:]], {**os.environ, "MAREY_PYTHON": sys.executable})


if __name__ == "__main__":
    main()
