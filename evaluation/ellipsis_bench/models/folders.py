"""What a model's folder is called in its results, and which weights it holds."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

# What can change a folder's scores. Optimiser states and logs cannot.
MODEL_FILES = (
    "*.safetensors *model*.bin *config.json *token* tekken.json vocab* merges* *.model *.py"
    " *.jinja chat_template.json"
)
STEP = re.compile(r"(?:(?:^|[-_/@])checkpoint|(?:^|[-_/@])step)[-_]?(\d+)(k(?![a-z]))?", re.I)
# Names that any training run may give its folders, so that they say nothing of which run it was.
GENERIC = re.compile(
    r"(?:(?:adapter|best|checkpoint|ckpt|epoch|final|global|hf|iter|last|latest|lora|merged|model"
    r"|out|output|save|saved|step|weight)s?|[\d_-])+",
    re.I,
)


def folder_name(folder: Path) -> str:
    """Its path from the current folder, or enough of its end to name the run.

    Results get shared, so the rest of the path is left out.
    """
    folder, here, home = folder.resolve(), Path.cwd().resolve(), Path.home().resolve()
    parts = folder.parts[len(home.parts) if home in folder.parents else 1 :]
    length = len(telling_end(parts))
    if here in folder.parents and here not in home.parents:
        length = max(length, len(folder.relative_to(here).parts))
    return "/".join(parts[-length:])


def telling_end(parts: Sequence[str]) -> Sequence[str]:
    """The end of a path, from its last name that is not generic."""
    names = [part.removesuffix(".gguf") for part in parts]
    return parts[
        max((n for n, name in enumerate(names) if not GENERIC.fullmatch(name)), default=0) :
    ]


def training_run(folder: Path) -> str:
    """The same for the checkpoints of one run, and for no others. It hides the path."""
    before_step = STEP.split(folder.resolve().as_posix())[:-3:3] or [folder.resolve().as_posix()]
    return hashlib.sha256(repr(before_step).encode()).hexdigest()[:7]


def folder_digest(folder: Path) -> str:
    """Of a model's folder, or of its one GGUF file."""
    if folder.is_file():
        with folder.open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    digest = hashlib.sha256()
    for path in sorted({path for pattern in MODEL_FILES.split() for path in folder.glob(pattern)}):
        if path.is_file():
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
