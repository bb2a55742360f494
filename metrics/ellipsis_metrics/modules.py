"""The metrics as `evaluate` modules, which wrap the functions that the harness calls."""

from collections.abc import Sequence
from typing import Any, ClassVar

import evaluate
from datasets import Features, List, Value

from ellipsis_metrics.links import checked_links, subject_verb_f1
from ellipsis_metrics.retrieval import checked_candidates, checked_lemma, verb_retrieval
from ellipsis_metrics.typicality import (
    checked_condition,
    checked_group,
    checked_score,
    typicality_ranking,
)

ELLIE = "Testa, Chersoni and Lenci (2023), doi:10.18653/v1/2023.acl-long.188"
HAAGEN = "Haagen et al. (2022), Computational Linguistics in the Netherlands Journal 12, 49-63"


class _Checked(evaluate.Metric):
    """Checks each value before Arrow gets it, since Arrow would silently cast 0.7 to 0."""

    source: ClassVar[str]
    function: ClassVar[Any]  # takes the columns in their order
    columns: ClassVar[dict[str, tuple[Any, Any]]]  # each input's feature and its check

    def __init__(self, **options: Any) -> None:
        # Rows stay in memory, so that concurrent processes do not clash in evaluate's cache file.
        super().__init__(**options | {"keep_in_memory": options.get("num_process", 1) == 1})

    def add_batch(self, **inputs: Sequence[Any]) -> None:
        """Add rows. A batch that is rejected leaves those before it as they were."""
        if set(inputs) != set(self.columns) or any(values is None for values in inputs.values()):
            raise ValueError(f"{self.name} needs exactly the inputs {', '.join(self.columns)}.")
        if len({len(values) for values in inputs.values()}) > 1:
            lengths = ", ".join(f"{len(values)} {name}" for name, values in inputs.items())
            raise ValueError(f"Got {lengths}. Give one of each for every row.")
        super().add_batch(
            **{
                name: [check(value) for value in inputs[name]]
                for name, (_, check) in self.columns.items()
            }
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **inputs: Any) -> None:
        """Add one row."""
        row = {"predictions": prediction, "references": reference, **inputs}
        self.add_batch(**{name: [value] for name, value in row.items()})

    def compute(self, **inputs: Any) -> Any:
        """The metric over the rows given here and those added since the last call."""
        if self.writer is None and all(value is None for value in inputs.values()):
            raise ValueError("There is nothing to compute. Give inputs, or call add_batch first.")
        return super().compute(**inputs)

    def _compute(self, **inputs: Any) -> Any:
        return self.function(*(inputs[name] for name in self.columns))

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation=self.source,
            features=Features({name: feature for name, (feature, _) in self.columns.items()}),
        )


class TypicalityRanking(_Checked):
    """The share of a quintuplet's six minimal pairs in which the better fit scores higher."""

    source = ELLIE
    function = staticmethod(typicality_ranking)
    columns: ClassVar = {
        "predictions": (Value("float64"), checked_score),
        "references": (Value("string"), checked_condition),
        "groups": (Value("string"), checked_group),
    }


class VerbRetrieval(_Checked):
    """The share of items for which a candidate holds any form of the elided verb."""

    source = ELLIE
    function = staticmethod(verb_retrieval)
    columns: ClassVar = {
        "predictions": (List(Value("string")), checked_candidates),
        "references": (Value("string"), checked_lemma),
    }


class SubjectVerbF1(_Checked):
    """Precision, recall and F1 of subject-verb links, pooled over sentences."""

    source = HAAGEN
    function = staticmethod(subject_verb_f1)
    columns: ClassVar = dict.fromkeys(
        ("predictions", "references"), (List(List(Value("int64"))), checked_links)
    )
