"""ELLie's files."""

import csv
import io

from ellie_dataset.upstream.pinned import DataDir, Upstream

PROMPTS = "Task3_Verb_and_dObj_retrieval/ELLie_Prompts.csv"
SENTENCE_SCORES = "outputs_csv/ELLie_with_Sentence_Prob.csv"
FILLER_SCORES = "outputs_csv/ELLie_with_Filler_Prob.csv"
RETRIEVALS = "outputs_csv/Prompts_with_results.csv"
_SHA256 = {
    PROMPTS: "9cb7165e17323215a31e5e610d5cb71ab591e0917e2dbdc168e0be6ecca9a6f0",
    SENTENCE_SCORES: "50a746b16e9cd26a3393581a2b68a26bff32e5bb0eee442f50800501b69a0743",
    FILLER_SCORES: "f2e1f86f0eeedf5095499e05ebe987c617dabe602d432a8d5f156e267ed1b02b",
    RETRIEVALS: "d5df449af93f423781c9c3c670dee47d3f658ddd12bf5eb3240dbab5e4bf3d33",
}

ELLIE = Upstream(
    "ELLie",
    "Caput97/ELLie-ellipsis_and_thematic_fit_with_LMs",
    "7af8040d5a3313b076f3336ffd77620057e3e71a",
    "ellie",
    _SHA256,
)


def read_table(name: str, data_dir: DataDir = None) -> list[dict[str, str]]:
    """The rows of one of the authors' CSV files."""
    return list(csv.DictReader(io.StringIO(ELLIE.read(name, data_dir), newline="")))
