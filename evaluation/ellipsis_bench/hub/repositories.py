"""Write one Hub-format repository into an empty folder."""

import hashlib
import html
import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from dutch_ellipsis_cfg import GRAMMARS
from dutch_ellipsis_cfg.builder import DutchBuilder
from dutch_ellipsis_cfg.credit import PRESET_DEPTHS
from dutch_ellipsis_cfg.generation.probe_sets import preset_depths
from ellie_dataset.hub.builder import EnglishBuilder
from ellie_dataset.hub.catalogue import CATALOGUE
from ellipsis_bench.hub.cards import TEMPLATES, Config, dataset_card
from ellipsis_bench.hub.eval_results import eval_yaml
from ellipsis_bench.reports.output import stage
lazy from ellipsis_bench.reports.leaderboard import leaderboard_files

DUTCH = "dutch_ellipsis_cfg"
DATASETS = (*dict.fromkeys(entry.dataset for entry in CATALOGUE.values()), DUTCH)


def builders(dataset: str, data_dir: Path | None, dutch: dict[str, Any]) -> list[Any]:
    """A builder for each config, the default first. `dutch` options replace the presets."""
    if dataset != DUTCH:
        configs = [name for name, entry in CATALOGUE.items() if entry.dataset == dataset]
        return [EnglishBuilder(config, data_dir) for config in configs]
    if dutch.keys() - {"lexicon"}:
        least: dict[str, Any] = {"depth": preset_depths(dutch.get("grammar", "vp"))[0]}
        return [DutchBuilder(**least | dutch)]
    grammars = sorted(GRAMMARS, key=lambda grammar: grammar != "vp")
    return [DutchBuilder(name, depth, **dutch) for name in grammars for depth in PRESET_DEPTHS]


def write_dataset(folder: Path, config_builders: Sequence[Any]) -> None:
    configs = []
    for builder in config_builders:
        path = folder / builder.config.name / "test.parquet"
        path.parent.mkdir(parents=True)
        rows = size = 0
        content = hashlib.sha256()  # of the rows, since a Parquet file names its writer's version
        examples: list[dict[str, Any]] = []
        with pq.ParquetWriter(path, builder.info.features.arrow_schema) as writer:
            for table in builder.tables():
                writer.write_table(table)
                content.update("".join(map(json.dumps, table.to_pylist())).encode())
                rows, size = rows + len(table), size + table.nbytes
                examples = examples or table.slice(0, 5).to_pylist()
        configs.append(
            Config(
                builder.info,
                builder.meanings,
                rows,
                size,
                content.hexdigest(),
                examples,
                getattr(builder, "made_from", {}),
            )
        )
    info = configs[0].info
    written = {"README.md": dataset_card(configs).encode()}
    if not any(name.startswith("own") for name in configs[0].made_from):  # else it is no task's
        written["eval.yaml"] = eval_yaml(info.dataset_name, info.config_name)
    stage(folder, written)


def write_metric(folder: Path, name: str) -> None:
    """A static Space: `evaluate.load` fetches the script and needs no running app."""
    source = files(f"ellipsis_bench.hub.{name}")
    copied = {file: (source / file).read_bytes() for file in (f"{name}.py", "README.md")}
    card = html.escape((source / "README.md").read_text("utf-8").split("---\n", 2)[2])
    page = f'<!doctype html>\n<meta charset="utf-8">\n<title>{name}</title>\n<pre>{card}</pre>\n'
    stage(folder, copied | {"index.html": page.encode()})


def write_leaderboard(folder: Path, results: Sequence[str]) -> None:
    """A static Space, with the files that its page links to."""
    card = TEMPLATES.get_template("leaderboard.md").render().encode()
    stage(folder, {"README.md": card} | leaderboard_files(results))
