"""The data files that ship with the package."""

import tomllib
from importlib.resources import files
from typing import Any


def read_bundled(name: str) -> dict[str, Any]:
    return tomllib.loads(files("ellie_dataset").joinpath(f"{name}.toml").read_text("utf-8"))
