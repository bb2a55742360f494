"""The benchmark's tasks. They know ellipsis, and no tokenizer or device."""

from collections.abc import Iterable

import ellie_dataset
from dutch_ellipsis_cfg import credit
from ellie_dataset.blimp import BLIMP_CITATION, blimp_ellipsis
from ellie_dataset.catalogue import ELLIE_CITATION
from ellipsis_bench.errors import BenchError
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks import dutch_pairs, dutch_probe, own_items
from ellipsis_bench.tasks.authors_protocol import AuthorsProtocol
from ellipsis_bench.tasks.crossed import CrossedProtocol
from ellipsis_bench.tasks.minimal_pairs import PairProtocol
from ellipsis_bench.tasks.protocol import QuintupletProtocol
from ellipsis_bench.tasks.task import Task

HEADLINE = ("typicality", "filler_typicality", "verb_retrieval")

# Raise a task's version with any change that moves its numbers.
TASKS = {
    task.name: task
    for task in (
        Task(
            name="ellie",
            version=1,
            description="ELLie (Testa et al. 2023), corrected: 115 quintuplets, downloaded",
            headline=HEADLINE,
            sources=(ELLIE_CITATION,),
            dataset="ellie",
            withheld=("sentence", "chat_answer"),  # an answer often repeats the sentence
            load=lambda sources: ellie_dataset.corrected_ellie(sources.data_dir),
            protocol=QuintupletProtocol(),
        ),
        Task(
            name="ellie-paper",
            version=1,
            description="ELLie as its authors ran it, faults included",
            headline=HEADLINE,
            default=False,
            sources=(ELLIE_CITATION,),
            dataset="ellie",
            withheld=("sentence",),
            load=lambda sources: ellie_dataset.released_ellie(sources.data_dir),
            protocol=AuthorsProtocol(),
        ),
        Task(
            name="quintuplets",
            version=1,
            description="160 model-written quintuplets with overt twins, bundled",
            headline=(*HEADLINE, "ellipsis_cost"),
            sources=(ELLIE_CITATION,),
            dataset="quintuplets",
            load=lambda sources: ellie_dataset.quintuplets(),
            protocol=QuintupletProtocol(),
        ),
        Task(
            name="crossed",
            version=1,
            description="1,024 model-written sets that turn on the elided verb, bundled",
            headline=("resolution", "resolution_overt", "verb_retrieval"),
            sources=(),
            dataset="crossed",
            load=lambda sources: ellie_dataset.crossed(sources.seed),
            protocol=CrossedProtocol(),
        ),
        Task(
            name="blimp-ellipsis",
            version=1,
            description="BLiMP's two ellipsis sets (Warstadt et al. 2020): 2,000 pairs, downloaded",
            headline=("accuracy", "accuracy_n_bar_1", "accuracy_n_bar_2"),
            sources=(BLIMP_CITATION,),
            withheld=("good", "bad"),
            default=False,
            load=lambda sources: blimp_ellipsis(sources.data_dir),
            protocol=PairProtocol(),
        ),
        Task(
            name="dutch-probe",
            version=1,
            description="A subject-verb probe (Haagen et al. 2022), trained on UD treebanks",
            headline=("validation_f1", "base_f1", "np_f1", "vp_f1", "hard_f1"),
            language="nl",
            needs_head=False,
            sources=(credit.CITATION, *credit.TREEBANK_CITATIONS),
            dataset="dutch_ellipsis_cfg",
            load=dutch_probe.load,
            protocol=dutch_probe.ProbeProtocol(),
        ),
        Task(
            name="dutch-pairs",
            version=1,
            description="2,400 generated pairs on agreement with an elided subject, bundled",
            headline=("accuracy", "accuracy_attractor", "accuracy_control"),
            language="nl",
            sources=(credit.CITATION,),
            load=dutch_pairs.load,
            protocol=dutch_pairs.AgreementProtocol(),
        ),
    )
}


def task_of(result: Result) -> Task:
    """The task whose protocol can read the result's records."""
    own = own_items.PAIRS if "accuracy" in result.metrics else own_items.QUINTUPLETS
    task = own if result.task == own.name else TASKS.get(result.task)
    if task is None or task.version != result.task_version:
        raise BenchError(
            f"{result.label} was run on version {result.task_version} of {result.task}, which this "
            "release does not have. Run it again, or use the release that made the result."
        )
    return task


def task_order(result: Result) -> int:
    """A sorting key. A user's own items come last."""
    return [*TASKS, result.task].index(result.task)


def default_tasks(language: str) -> list[Task]:
    tasks = [task for task in TASKS.values() if task.default and task.language == language.lower()]
    if not tasks:
        raise BenchError(f"There are no tasks for the language {language!r}. Name en or nl.")
    return tasks


def find_tasks(names: str | Iterable[str]) -> list[Task]:
    """Tasks by name. Any entry may be several names with commas between them."""
    listed = names if isinstance(names, str) else ",".join(names)
    wanted = dict.fromkeys(filter(None, (name.strip().lower() for name in listed.split(","))))
    if unknown := [name for name in wanted or [listed] if name not in TASKS]:
        raise BenchError(f"There is no task {unknown[0]!r}. The tasks are {', '.join(TASKS)}.")
    return [TASKS[name] for name in wanted]
