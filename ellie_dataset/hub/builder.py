"""The `datasets` builder of the English sets. Keep it thin: datasets patches this module."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import datasets
import pyarrow as pa

from ellie_dataset.errors import DataError
from ellie_dataset.hub.catalogue import find_entry
from ellie_dataset.upstream.pinned import DataDir


class EnglishBuilder(datasets.ArrowBasedBuilder):
    def __init__(
        self,
        name: str = "ellie",
        data_dir: DataDir = None,
        seed: int = 0,
        cache_dir: str | None = None,
        **dials: int,
    ) -> None:
        config, entry = find_entry(name)
        if stray := dials.keys() - entry.dials:
            raise DataError(f"{config} has no option {stray.pop()!r}.")
        rows = entry.rows(data_dir, seed, **dials)
        self.meanings = {column: field.meaning for column, field in entry.fields.items()}
        self._columns = {column: [getattr(row, column) for row in rows] for column in entry.fields}
        self._described = datasets.DatasetInfo(
            description=entry.description,
            citation=entry.citation,
            homepage=entry.homepage,
            license=entry.license,
            features=datasets.Features({c: _feature(f.type) for c, f in entry.fields.items()}),
        )
        # The cache key is the content itself, so changed data is never served from an old cache.
        content = json.dumps([self._columns, repr(self._described)]).encode()
        super().__init__(
            cache_dir=cache_dir,
            dataset_name=entry.dataset,
            config_name=config,
            hash=hashlib.sha256(content).hexdigest()[:16],
            version=entry.version,
        )

    def tables(self) -> Iterator[pa.Table]:
        features = self.info.features
        yield pa.Table.from_pydict(features.encode_batch(self._columns), features.arrow_schema)

    def _info(self) -> datasets.DatasetInfo:
        return self._described

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator("test")]

    def _generate_tables(self) -> Iterator[tuple[int, pa.Table]]:
        return enumerate(self.tables())


def _feature(kind: str | tuple[str, ...] | list[str]) -> Any:
    if isinstance(kind, tuple):
        return datasets.ClassLabel(names=list(kind))
    return datasets.List(_feature(kind[0])) if isinstance(kind, list) else datasets.Value(kind)
