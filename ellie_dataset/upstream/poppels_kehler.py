"""The four rating experiments of Poppels and Kehler (2019)."""

import warnings
from pathlib import Path
from typing import NamedTuple

from ellie_dataset.upstream.parsed import parsed_once
from ellie_dataset.upstream.pinned import DataDir, pinned_sources

VOICE = "mismatch", {False: "match", True: "mismatch"}
CLAUSE = "voice.ellipsis", {"Active": "active", "Passive": "passive"}
# Each experiment's factors, with their columns and our names for their levels.
FACTORS: dict[int, dict[str, tuple[str, dict]]] = {
    1: {"voice": VOICE, "clause": CLAUSE},
    2: {"voice": VOICE, "ellipsis": ("ellipsis", {False: "no", True: "yes"})},
    3: {"voice": VOICE, "clause": CLAUSE},
    4: {
        "clause": ("voice", {"active": "active", "passive": "passive"}),
        "ellipsis": ("ellipsis", {"non-elliptical": "no", "elliptical": "yes"}),
    },
}


class Judgement(NamedTuple):
    item: int
    sentence: str
    levels: dict[str, str]
    participant: str
    rating: float


def judgements(experiment: int, data_dir: DataDir = None) -> list[Judgement]:
    """Without the fillers. No other column is kept: some hold participants' comments."""
    source = pinned_sources()["poppels-kehler"]
    path = source.path(f"data/expt-0{experiment}-clean-data.rds", data_dir)
    rows = parsed_once([path, Path(__file__)], lambda: _read(experiment, path))
    return [Judgement(*row) for row in rows]


def _read(experiment: int, path: Path) -> list[Judgement]:
    import rdata  # noqa: PLC0415 (GPU hosts lack it)

    with warnings.catch_warnings(action="ignore"):  # of R classes that it reads as plain tables
        frame = rdata.read_rds(path)
    found = [
        Judgement(
            int(row["itemNo"]),
            " ".join(row["sen"].split()),
            {factor: names[row[column]] for factor, (column, names) in FACTORS[experiment].items()},
            str(row["sid"]),
            float(row["response"]),
        )
        for row in frame[frame["itemType"] == "experimental"].to_dict("records")
    ]
    return sorted(found, key=lambda each: (each.item, *each.levels.values(), each.sentence))
