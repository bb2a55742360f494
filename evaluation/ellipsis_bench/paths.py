"""The default folders, and the type of a folder that a user names."""

import os
from pathlib import Path

Folder = str | os.PathLike[str]

RESULTS, REPORTS = Path("results"), Path("reports")
