"""The `datasets` builder of generated sentences. Keep it thin: datasets patches this module."""

import hashlib
import pathlib
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import datasets
import pyarrow as pa

from dutch_ellipsis_cfg.credit import CITATION, PRESET_SIZE, VERSION
from dutch_ellipsis_cfg.generation.generator import generate
from dutch_ellipsis_cfg.generation.limits import MAX_SIZE, check_integer
from dutch_ellipsis_cfg.grammar.grammar import GRAMMARS

TABLE_ROWS = 5000
_PAIRS = datasets.List(datasets.List(datasets.Value("int32")))
FIELDS = {
    "text": (datasets.Value("string"), "The sentence"),
    "verbs": (_PAIRS, "The characters of each verb: start and end"),
    "nouns": (_PAIRS, "The characters of each noun phrase: start and end"),
    "links": (_PAIRS, "Each verb and its subject, as indices into `verbs` and `nouns`"),
    "elided": (_PAIRS, "The links that cross an ellipsis"),
    "depth": (datasets.Value("int32"), "How deeply the rules nest"),
    "tree": (datasets.Value("string"), "The derivation, in brackets"),
}


def _plain(file: str | pathlib.Path) -> str:
    return re.sub(r"[^\w-]", "_", pathlib.Path(file).stem)


class DutchBuilder(datasets.ArrowBasedBuilder):
    def __init__(
        self,
        grammar: str | pathlib.Path = "vp",
        depth: int = 2,
        size: int = PRESET_SIZE,
        seed: int = 0,
        lexicon: str | pathlib.Path | None = None,
        cache_dir: str | None = None,
    ) -> None:
        self._request = (grammar, depth, size, seed, lexicon)
        check_integer("size", size, 1, MAX_SIZE)
        generate(*self._request)  # refuses a bad request now
        self.meanings = {column: meaning for column, (_, meaning) in FIELDS.items()}
        name = _plain(grammar)
        self.made_from = {"bundled" if grammar in GRAMMARS else "own_grammar": name}
        self.made_from |= {"own_lexicon": _plain(lexicon)} if lexicon else {}
        self._description = (
            f"{size:,} sentences of the grammar {name} at depth {depth}, seed {seed}"
        )
        super().__init__(
            cache_dir=cache_dir,
            dataset_name="dutch_ellipsis_cfg",
            config_name=f"{name}-{depth}",
            hash=self._digest(grammar, lexicon),
            version=VERSION,
        )

    def tables(self) -> Iterator[pa.Table]:
        sentences = generate(*self._request)
        while batch := list(islice(sentences, TABLE_ROWS)):
            columns = {column: [getattr(row, column) for row in batch] for column in FIELDS}
            yield pa.Table.from_pydict(columns, self.info.features.arrow_schema)

    def _digest(self, *sources: str | pathlib.Path | None) -> str:
        """A hash of all that the rows depend on, so that an old cache never serves changed data."""
        package = pathlib.Path(__file__).parent
        bundled = [*sorted(package.rglob("*.py")), *sorted(package.glob("data/*.toml"))]
        own = [path for path in sources if path and path not in GRAMMARS]
        digest = hashlib.sha256(repr(self._request).encode())
        for path in (*bundled, *own):
            digest.update(pathlib.Path(path).read_bytes())
        return digest.hexdigest()[:16]

    def _info(self) -> datasets.DatasetInfo:
        features = datasets.Features({column: feature for column, (feature, _) in FIELDS.items()})
        return datasets.DatasetInfo(self._description, CITATION, license="mit", features=features)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator("test")]

    def _generate_tables(self) -> Iterator[tuple[int, pa.Table]]:
        return enumerate(self.tables())
