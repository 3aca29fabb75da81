"""`python -m helpers.cli`."""

import sys

from helpers.cli.entry_point import main

if __name__ == "__main__":
    sys.exit(main())
