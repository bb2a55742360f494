"""The English sets by name, with their versions, credit and fields."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ellie_dataset.antecedents.generator import antecedents, dutch_antecedents
from ellie_dataset.antecedents.variants import Dials
from ellie_dataset.crossed.generator import crossed
from ellie_dataset.design.items import ROLES, Item
from ellie_dataset.ellie.corrections import corrected_ellie
from ellie_dataset.ellie.released import released_ellie
from ellie_dataset.errors import DataError
from ellie_dataset.hub import fields
from ellie_dataset.quintuplets.frames import quintuplets
from ellie_dataset.upstream.ellie import ELLIE
from ellie_dataset.upstream.pinned import DataDir

ELLIE_CITATION = """\
@inproceedings{testa-etal-2023-ellie,
  title = {We Understand Elliptical Sentences, and Language Models Should Too: A New Dataset for
    Studying Ellipsis and its Interaction with Thematic Fit},
  author = {Testa, Davide and Chersoni, Emmanuele and Lenci, Alessandro},
  booktitle = {Proceedings of the 61st Annual Meeting of the Association for Computational
    Linguistics (Volume 1: Long Papers)},
  pages = {3340--3353},
  year = {2023},
  doi = {10.18653/v1/2023.acl-long.188}
}"""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One config of a dataset. A dataset's first config is its default."""

    dataset: str
    description: str
    rows: Callable[..., Sequence[Any]]  # from a data folder, a seed and any dials
    fields: dict[str, fields.Field]
    dials: tuple[str, ...] = ()
    version: str = "1.0.0"
    license: str = "mit"
    homepage: str = ""
    citation: str = ELLIE_CITATION


def _role(role: str, data_dir: DataDir, seed: int) -> list[Item]:
    return [item for item in corrected_ellie(data_dir) if item.role == role]


_ellie = partial(
    Entry, dataset="ellie", license="unknown", homepage=f"https://github.com/{ELLIE.repository}"
)

CATALOGUE = {
    "corrected": _ellie(
        description="ELLie with its known faults corrected",
        rows=lambda data_dir, seed: corrected_ellie(data_dir),
        fields=fields.ELLIE,
    ),
    "original": _ellie(
        description="ELLie as its authors released it",
        rows=lambda data_dir, seed: released_ellie(data_dir),
        fields=fields.ELLIE | fields.RELEASED,
    ),
    **{
        role.lower(): _ellie(
            description=f"The {role} rows of the corrected ELLie",
            rows=partial(_role, role),
            fields=fields.ELLIE,
        )
        for role in ROLES
    },
    "antecedents": Entry(
        dataset="antecedents",
        description="Model-written choices that turn on which antecedent a gap takes",
        rows=lambda data_dir, seed: antecedents(seed),
        fields=fields.ANTECEDENTS,
        citation="",
    ),
    "hard": Entry(
        dataset="antecedents",
        description="The hard level: more passages of one shape, an aside, and longer chains",
        rows=lambda data_dir, seed, **dials: antecedents(seed, Dials(**dials)),
        fields=fields.ANTECEDENTS,
        dials=tuple(vars(Dials())),
        citation="",
    ),
    "dutch-antecedents": Entry(
        dataset="dutch-antecedents",
        description="Model-written Dutch choices that turn on which antecedent a gap takes",
        rows=lambda data_dir, seed: dutch_antecedents(seed),
        fields=fields.ANTECEDENTS,
        citation="",
    ),
    "quintuplets": Entry(
        dataset="quintuplets",
        description="Model-written quintuplets in ELLie's design, with overt twins",
        rows=lambda data_dir, seed: quintuplets(),
        fields=fields.QUINTUPLET | fields.OVERT,
        version="2.0.0",
    ),
    "crossed": Entry(
        dataset="crossed",
        description="Model-written sets in which the right remnant depends on the main clause",
        rows=lambda data_dir, seed: crossed(seed),
        fields=fields.CROSSED,
        version="2.0.0",
    ),
}


def find_entry(name: str) -> tuple[str, Entry]:
    """A config by its name or by that of its dataset, in any letter case."""
    for config, entry in CATALOGUE.items():
        if name.lower() in (config, entry.dataset):
            return config, entry
    raise DataError(f"There is no set {name!r}. The sets are {', '.join(CATALOGUE)}.")
