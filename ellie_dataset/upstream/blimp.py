"""The ellipsis sets of BLiMP and of its Turkish and Chinese counterparts."""

import csv
import json
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass

from ellie_dataset.upstream.pinned import DataDir, Upstream, pinned_sources

BLIMP = Upstream(
    "BLiMP",
    "alexwarstadt/blimp",
    "3e56b06fcabca9b30822fc66435fca6b1aa40bb1",
    "blimp",
    {
        "ellipsis_n_bar_1.jsonl": (
            "3cc0bcf91631a4476ce573ea9dbf9627d52efbe071c26019e2c2448b68769d09"
        ),
        "ellipsis_n_bar_2.jsonl": (
            "3dfc2b378ea4867186917ec9cce5ce927e4d3bb6addf018bc31b870dd2aa8474"
        ),
    },
    subfolder="data/",
)


@dataclass(frozen=True)
class MinimalPair:
    group: str
    subset: str
    good: str
    bad: str


def blimp_ellipsis(data_dir: DataDir = None) -> list[MinimalPair]:
    return _pairs(BLIMP.read(file, data_dir) for file in BLIMP.sha256)


def turblimp_ellipsis(data_dir: DataDir = None) -> list[MinimalPair]:
    source = pinned_sources()["turblimp"]
    [file] = source.sha256
    lines = source.path(file, data_dir).read_text("utf-8-sig").splitlines()
    return [
        MinimalPair(str(number), "ellipsis", row["good_sentence"], row["bad_sentence"])
        for number, row in enumerate(csv.DictReader(lines, delimiter=";"), 1)
    ]


def zhoblimp_ellipsis(data_dir: DataDir = None) -> list[MinimalPair]:
    source = pinned_sources()["zhoblimp"]
    [file] = source.sha256
    with tarfile.open(source.path(file, data_dir)) as archive:
        names = sorted(name for name in archive.getnames() if "/ellipsis_" in name)
        return _pairs(part.read().decode() for part in map(archive.extractfile, names) if part)


def _pairs(files: Iterable[str]) -> list[MinimalPair]:
    pairs = []
    for row in (json.loads(line) for text in files for line in text.splitlines()):
        subset = row["UID"].removeprefix("ellipsis_")
        group = f"{subset}-{row['pairID']}"
        pairs.append(MinimalPair(group, subset, row["sentence_good"], row["sentence_bad"]))
    return pairs
