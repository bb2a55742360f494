"""Load an `evaluate` module from the installed package."""

from typing import Any

MODULES = {
    "typicality_ranking": "TypicalityRanking",
    "verb_retrieval": "VerbRetrieval",
    "subject_verb_f1": "SubjectVerbF1",
}


def load(name: str, **options: Any) -> Any:
    """What `evaluate.load("metrics/<name>")` gives in a clone."""
    if name not in MODULES:
        raise ValueError(f"There is no metric {name!r}. The metrics are {', '.join(MODULES)}.")
    from ellipsis_metrics import modules  # noqa: PLC0415 (GPU hosts lack evaluate)

    return getattr(modules, MODULES[name])(**options)
