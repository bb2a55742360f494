"""Put Hub-format repositories in a folder."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.hub import lm_eval
from ellipsis_bench.hub.repositories import DATASETS, DUTCH, builders, write_dataset, write_metric
from ellipsis_bench.paths import Folder
from ellipsis_bench.reports import output
from ellipsis_bench.tasks.sources import DataUnavailable, reading_data
from ellipsis_metrics.loading import MODULES

log = logging.getLogger(__name__)


def export(
    folder: Folder,
    names: Iterable[str] | None = None,
    *,
    data_dir: Path | None = None,
    **dutch: Any,
) -> list[Path]:
    """Write each dataset and metric to `folder/<name>`, and lm-eval tasks to `folder/lm-eval`.

    `dutch` is passed to the Dutch generator. The paths returned are those of the repositories.
    """
    target = Path(folder).expanduser()
    if unknown := dutch.keys() - {"grammar", "depth", "size", "seed", "lexicon"}:
        raise BenchError(f"There is no option {unknown.pop()!r}.")
    wanted = None if names is None else [names] if isinstance(names, str) else list(names)
    metrics = [name for name in MODULES if wanted is None or name in wanted]
    datasets = _available(wanted and [n for n in wanted if n not in MODULES], data_dir, dutch)
    if dutch and DUTCH not in datasets:
        raise BenchError(f"Only {DUTCH} takes a {next(iter(dutch))}. Export that, or leave it out.")
    written = [*datasets, *metrics, *[lm_eval.FOLDER] * bool(lm_eval.WRITERS.keys() & datasets)]
    with output.staging(target) as scratch:
        for name in written:
            if name in datasets:
                write_dataset(scratch / name, datasets[name])
            elif name in metrics:
                write_metric(scratch / name, name)
            else:
                lm_eval.write_tasks(scratch / name, datasets, data_dir)
            _check_is_export(target / name)
            output.check_replaceable(target / name, scratch / name)
        for name in written:
            if (target / name).exists():
                output.move_in(target / name, scratch / name)
            else:
                (scratch / name).rename(target / name)  # a new repository appears whole
    return [target / name for name in (*datasets, *metrics)]


def _available(
    names: list[str] | None, data_dir: Path | None, dutch: dict[str, Any]
) -> dict[str, list[Any]]:
    datasets = {}
    for name in DATASETS if names is None else names:
        if name not in DATASETS:
            known = ", ".join([*DATASETS, *MODULES])
            raise BenchError(f"There is no dataset or metric {name!r}. There are {known}.")
        try:
            with reading_data():
                datasets[name] = builders(name, data_dir, dutch)
        except DataUnavailable as error:
            if names is not None or name == DUTCH:
                raise
            log.warning("Leaving out the dataset %s. %s", name, error)
    return datasets


def _check_is_export(old: Path) -> None:
    """Refuse a user's own folder, whose files would be loaded or published with the dataset."""
    if old.exists() and not output.manifest(old) and (old.is_file() or any(old.iterdir())):
        raise BenchError(f"{old} exists and is not an export. Move it, or name another folder.")
