"""A benchmark of whether language models understand ellipsis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ellipsis_bench.errors import BenchError
from ellipsis_bench.version import __version__

if TYPE_CHECKING:
    from ellipsis_bench.hub.export import export
    from ellipsis_bench.linking import load_probe
    from ellipsis_bench.models.loading import load_encoder, load_model
    from ellipsis_bench.reports.comparison import compare
    from ellipsis_bench.reports.leaderboard import leaderboard
    from ellipsis_bench.reports.model_report import report
    from ellipsis_bench.results.store import load_result
    from ellipsis_bench.runner import evaluate
    from ellipsis_bench.scoring import score

__all__ = [
    "BenchError",
    "__version__",
    "compare",
    "evaluate",
    "export",
    "leaderboard",
    "load_encoder",
    "load_model",
    "load_probe",
    "load_result",
    "report",
    "score",
]

# Imported on first use, so that `--help` does not wait for torch.
_MODULES = {
    "evaluate": "runner",
    "score": "scoring",
    "compare": "reports.comparison",
    "leaderboard": "reports.leaderboard",
    "report": "reports.model_report",
    "export": "hub.export",
    "load_encoder": "models.loading",
    "load_model": "models.loading",
    "load_probe": "linking",
    "load_result": "results.store",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
