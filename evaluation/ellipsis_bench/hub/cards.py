"""Dataset cards, built from the data so that they cannot drift from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import datasets
import jinja2
import yaml

from ellie_dataset.ellie.corrections import patches
from ellie_dataset.upstream.ellie import ELLIE
from ellipsis_bench.reports.citation import benchmark_entry
from ellipsis_bench.reports.tables import markdown_text
from ellipsis_bench.tasks import TASKS

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ellipsis_bench.hub"),
    trim_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.filters["as_text"] = markdown_text


@dataclass(frozen=True)
class Config:
    """What was written for one config of a dataset."""

    info: datasets.DatasetInfo
    meanings: dict[str, str]
    rows: int
    size: int
    sha256: str
    examples: list[dict[str, Any]]
    made_from: dict[str, str]  # of generated sentences: a bundled grammar, or the user's files

    def column(self, name: str) -> str:
        return _type(self.info.features[name])

    def readable_examples(self) -> list[dict[str, Any]]:
        labels = {
            n: f.names for n, f in self.info.features.items() if isinstance(f, datasets.ClassLabel)
        }
        return [row | {n: names[row[n]] for n, names in labels.items()} for row in self.examples]


def dataset_card(configs: Sequence[Config]) -> str:
    info = configs[0].info
    name = info.dataset_name
    benchmark = benchmark_entry(f"Dataset {name}, version {info.version}".replace("_", r"\_"))
    citation = f"{info.citation}\n\n{benchmark}".strip()
    header = {
        "pretty_name": name,
        "language": sorted({task.language for task in TASKS.values() if task.dataset == name}),
        "license": info.license,
        "tags": ["ellipsis", "ellipsis-bench"],
        "configs": [_config(config, config is configs[0]) for config in configs],
        "dataset_info": [_dataset_info(config, citation) for config in configs],
    }
    body = TEMPLATES.get_template(f"{name}.md").render(
        name=name, configs=configs, citation=citation, patches=patches(), commit=ELLIE.commit
    )
    return f"---\n{yaml.safe_dump(header, sort_keys=False, allow_unicode=True)}---\n\n{body}"


def _config(config: Config, default: bool) -> dict[str, Any]:
    name = config.info.config_name
    return {
        "config_name": name,
        **({"default": True} if default else {}),
        "version": str(config.info.version),
        # `datasets` keys its cache on this header and not on the files, so it holds their hash.
        "description": f"sha256:{config.sha256}",
        "data_files": [{"split": "test", "path": f"{name}/test.parquet"}],
    }


def _dataset_info(config: Config, citation: str) -> dict[str, Any]:
    info = config.info
    return {
        "config_name": info.config_name,
        "description": info.description,
        "citation": citation,
        "homepage": info.homepage,
        "license": info.license,
        "features": info.features._to_yaml_list(),
        "splits": [{"name": "test", "num_examples": config.rows, "num_bytes": config.size}],
    }


def _type(feature: Any) -> str:
    if isinstance(feature, datasets.ClassLabel):
        return "label: " + ", ".join(f"`{name}`" for name in feature.names)
    return (
        f"list of {_type(feature.feature)}" if isinstance(feature, datasets.List) else feature.dtype
    )
