"""`python -m qrcore`, the same as `qr-atelier`."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
