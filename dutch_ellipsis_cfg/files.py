"""Reading the package's and the user's text files."""

import tomllib
from pathlib import Path
from typing import Any

from dutch_ellipsis_cfg.errors import DataError

BUNDLED = Path(__file__).parent / "data"


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{path} is not valid TOML: {error}. Correct that line.") from error


def check_table(table: dict[str, Any], types: dict[str, type]) -> None:
    """Refuse misspelt keys and values of the wrong type."""
    names: dict[type, str] = {str: "a string", list: "a list", dict: "a table"}
    for key, value in table.items():
        if key not in types:
            raise DataError(f"the key '{key}' is unknown. Use {', '.join(types)}.")
        if not isinstance(value, types[key]):
            raise DataError(f"'{key}' has the wrong type. Make it {names[types[key]]}.")


def are_strings(values: object) -> bool:
    """Whether this is a list of strings, none of them blank."""
    return isinstance(values, list) and all(isinstance(v, str) and v.strip() for v in values)
