"""Release 2.16 of two treebanks, CC BY-SA 4.0 (van Noord et al. 2013; Bouma and van Noord 2017)."""

from pathlib import Path

from dutch_ellipsis_cfg.errors import DataError
from ellie_dataset.upstream.pinned import DataDir, Upstream

ALPINO = {
    "nl_alpino-ud-dev.conllu": "3d6ad878d8b7b362fd756da22ae230951233be1e5596743af772150c89ba346d",
    "nl_alpino-ud-test.conllu": "f5b5000fcbb6745d42f7cccf3986bb2550f9b56a171b0d4808fb45d2df7972a2",
}
LASSY = {
    "nl_lassysmall-ud-dev.conllu": (
        "5e756efff04efc3f410778dab0d0a2c151b1d1507c98a054af7fc208e722f458"
    ),
    "nl_lassysmall-ud-test.conllu": (
        "26e0e40c67e80fbe9f905fb1fe952dc609bd6c1a6c82dbcb3079ae474a01e8f3"
    ),
}
TREEBANKS = [
    Upstream(name, f"UniversalDependencies/{name}", commit, "ud", files, error=DataError)
    for name, commit, files in (
        ("UD_Dutch-Alpino", "b323b32cdd66ef2a9c7c86ed078620e103e078dc", ALPINO),
        ("UD_Dutch-LassySmall", "c8c1dce99de3fd7f22927f0d5bc826d28a99cd10", LASSY),
    )
]


def pinned_files(data_dir: DataDir = None) -> list[Path]:
    return [treebank.path(file, data_dir) for treebank in TREEBANKS for file in treebank.sha256]
