"""What the default folders are called, and what a model is called in its results."""

from pathlib import Path

RESULTS, REPORTS = Path("results"), Path("reports")


def folder_name(folder: Path) -> str:
    # Results get shared, so they name the folder and not the path to it.
    folder = folder.resolve()
    with_run = folder.name.startswith("checkpoint-")
    return f"{folder.parent.name}/{folder.name}" if with_run else folder.name
