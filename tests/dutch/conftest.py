import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def ud_folder() -> Path:
    folder = os.environ.get("ELLIPSIS_BENCH_DATA")
    if not folder:
        pytest.skip("needs the UD files: set ELLIPSIS_BENCH_DATA to the folder that holds ud/")
    return Path(folder)


@pytest.fixture
def write(tmp_path):
    """Write a user's file and return its path."""

    def write(name: str, text: str, encoding: str = "utf-8") -> Path:
        path = tmp_path / name
        path.write_text(text, encoding=encoding)
        return path

    return write
