#!/usr/bin/env python3
"""Writes shim/api/functions.inc and types.inc from the include folders of CUDA toolkits."""

import argparse
import sys
from pathlib import Path

from api.headers import read_toolkit
from api.table import functions_text, types_text

OUTPUT = Path(__file__).resolve().parent.parent / "shim" / "api"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("includes", nargs="+", type=Path, help="folders that hold cuda.h")
    parser.add_argument("--check", action="store_true", help="fail if the files are stale")
    args = parser.parse_args()
    try:
        toolkits = sorted(map(read_toolkit, args.includes), key=lambda toolkit: toolkit.version)
    except (OSError, ValueError) as error:
        sys.exit(f"generate_api.py: {error}")

    texts = {"functions.inc": functions_text(toolkits), "types.inc": types_text(toolkits)}
    for name, text in texts.items():
        path = OUTPUT / name
        if not args.check:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            sys.exit(f"generate_api.py: shim/api/{name} is stale; run `make api`")


if __name__ == "__main__":
    main()
