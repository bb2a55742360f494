"""A benchmark of whether language models understand ellipsis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.version import __version__

if TYPE_CHECKING:
    from ellipsis_bench.hub.export import export
    from ellipsis_bench.models import LanguageModel, ModelInfo, TextScore
    from ellipsis_bench.models.loading import load_model
    from ellipsis_bench.models.local.loading import load_encoder
    from ellipsis_bench.reports.comparison import compare
    from ellipsis_bench.reports.leaderboard import leaderboard
    from ellipsis_bench.reports.model_report import report
    from ellipsis_bench.results.store import load_result
    from ellipsis_bench.running.callback import EllipsisCallback
    from ellipsis_bench.running.evaluation import evaluate, load_probe
    from ellipsis_bench.running.scoring import score

# Imported on first use, so that `--help` does not wait for torch. A lazy import would not do:
# Python 3.12 on a GPU host runs it at once, and lacks some of what these modules need.
_MODULES = {
    "EllipsisCallback": "running.callback",
    "LanguageModel": "models",
    "ModelInfo": "models",
    "TextScore": "models",
    "evaluate": "running.evaluation",
    "score": "running.scoring",
    "compare": "reports.comparison",
    "leaderboard": "reports.leaderboard",
    "report": "reports.model_report",
    "export": "hub.export",
    "load_encoder": "models.local.loading",
    "load_model": "models.loading",
    "load_probe": "running.evaluation",
    "load_result": "results.store",
}
__all__ = ["BenchError", "__version__", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
