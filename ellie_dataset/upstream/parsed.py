"""Keep what was read from a slow format in the user's cache."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


def parsed_once(inputs: Iterable[Path], parse: Callable[[], list[Any]]) -> list[Any]:
    """`inputs` are the files that decide the outcome: the data, and the code that reads it."""
    import pooch  # noqa: PLC0415 (GPU hosts lack it)

    key = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    kept = pooch.os_cache("ellipsis-bench") / "parsed" / f"{key}.json"
    with suppress(OSError, ValueError):  # a list that was cut short is no JSON
        return list(json.loads(kept.read_bytes()))
    rows = parse()
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(rows))
    return rows
