"""The two ellipsis sets of BLiMP (Warstadt et al. 2020, CC BY 4.0)."""

import json
from dataclasses import dataclass

from ellie_dataset.upstream.pinned import DataDir, Upstream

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
BLIMP_CITATION = """\
@article{warstadt-etal-2020-blimp,
  title = {{BL}i{MP}: The Benchmark of Linguistic Minimal Pairs for {E}nglish},
  author = {Warstadt, Alex and Parrish, Alicia and Liu, Haokun and Mohananey, Anhad and Peng, Wei
    and Wang, Sheng-Fu and Bowman, Samuel R.},
  journal = {Transactions of the Association for Computational Linguistics},
  volume = {8},
  pages = {377--392},
  year = {2020},
  doi = {10.1162/tacl_a_00321}
}"""


@dataclass(frozen=True)
class MinimalPair:
    group: str
    subset: str
    good: str
    bad: str


def blimp_ellipsis(data_dir: DataDir = None) -> list[MinimalPair]:
    pairs = []
    for file in BLIMP.sha256:
        for row in map(json.loads, BLIMP.read(file, data_dir).splitlines()):
            subset = row["UID"].removeprefix("ellipsis_")
            group = f"{subset}-{row['pairID']}"
            pairs.append(MinimalPair(group, subset, row["sentence_good"], row["sentence_bad"]))
    return pairs
