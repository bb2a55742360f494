"""The list of tasks, and how to find one."""

from collections.abc import Iterable

import ellie_dataset
from dutch_ellipsis_cfg import credit
from ellie_dataset.hub.catalogue import ELLIE_CITATION
from ellipsis_bench.errors import BenchError
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks.choices import family as choices
from ellipsis_bench.tasks.crossed.family import Crossed
from ellipsis_bench.tasks.dutch_probe import items as probe_items
from ellipsis_bench.tasks.dutch_probe.family import DutchProbe
from ellipsis_bench.tasks.own.tasks import OWN_TASKS
from ellipsis_bench.tasks.pairs import dutch as dutch_pairs
from ellipsis_bench.tasks.public import PUBLIC_TESTS
from ellipsis_bench.tasks.quintuplets.authors import AuthorsQuintuplets
from ellipsis_bench.tasks.quintuplets.family import Quintuplets
from ellipsis_bench.tasks.task import Task

HEADLINE = ("typicality", "filler_typicality", "verb_retrieval")

TASKS = {
    task.name: task
    for task in (
        Task(
            name="antecedents",
            version=1,
            language="en",
            data_hash="575b949fb1eb",
            default=True,
            description="Choices that turn on a gap's antecedent, in 12 families, model-written",
            shows=(
                "Can a model tell what a gap leaves unsaid? It chooses between two words for a "
                "blank, and the gap's antecedent decides. In matched texts the other word is "
                "right, so word order and frequency do not help."
            ),
            example=(
                "Fred expects James to be the next editor, and so does Dan. If Dan is right, the "
                "job will go to ___. (James, and not Dan, since the gap says “expect James to be "
                "the next editor”.)"
            ),
            headline=("accuracy", "effect", "consistency", "accuracy_overt"),
            options=choices.DIALS,
            dataset="antecedents",
            load=choices.load,
            family=choices.Choices(),
        ),
        Task(
            name="ellie",
            version=2,
            language="en",
            data_hash="72669ba42760",
            default=True,
            private=True,
            description="ELLie (Testa et al. 2023), corrected: 115 quintuplets, downloaded",
            shows=(
                "Does a model prefer a typical noun to an odd one in an elliptical sentence, and "
                "can it say the elided verb? Typicality needs no ellipsis, so its ranks are about "
                "knowing nouns."
            ),
            example=(
                "“The chef grated the cheese, and the cook the carrot” should be likelier than “… "
                "and the cook the candle”."
            ),
            headline=HEADLINE,
            citations=(ELLIE_CITATION,),
            dataset="ellie",
            withheld=("sentence", "chat_answer"),  # an answer often repeats the sentence
            load=lambda sources: ellie_dataset.corrected_ellie(sources.data_dir),
            family=Quintuplets(),
        ),
        Task(
            name="ellie-paper",
            version=2,
            language="en",
            data_hash="8c9de1481fd3",
            private=True,
            description="ELLie as its authors ran it, faults included",
            shows="ELLie with its authors' own protocol, to set beside their paper.",
            headline=HEADLINE,
            citations=(ELLIE_CITATION,),
            dataset="ellie",
            withheld=("sentence",),
            load=lambda sources: ellie_dataset.released_ellie(sources.data_dir),
            family=AuthorsQuintuplets(),
        ),
        Task(
            name="quintuplets",
            version=2,
            language="en",
            data_hash="3285d2b19800",
            description="160 model-written quintuplets with overt twins, bundled",
            shows=(
                "ELLie's design on new sentences, each with a twin whose verb is spelled out. Like "
                "ELLie, it needs no ellipsis."
            ),
            example=(
                "“The chef grated the cheese, and the cook the carrot” should be likelier than “… "
                "and the cook the candle”."
            ),
            headline=(*HEADLINE, "ellipsis_cost"),
            citations=(ELLIE_CITATION,),
            dataset="quintuplets",
            load=lambda sources: ellie_dataset.quintuplets(),
            family=Quintuplets(),
        ),
        Task(
            name="crossed",
            version=2,
            language="en",
            data_hash="f7150717dce3",
            description="1,024 model-written sets that turn on which clause is the antecedent",
            shows=(
                "Does a model look to the right clause for a gap's antecedent, past a decoy verb? "
                "It need not recover the verb itself."
            ),
            example=(
                "The man who proofread the essay drank the wine, and the woman the ___. (beer, and "
                "not memo)"
            ),
            headline=("effect", "resolution", "resolution_overt", "verb_retrieval"),
            dataset="crossed",
            load=lambda sources: ellie_dataset.crossed(sources.seed),
            family=Crossed(),
        ),
        *PUBLIC_TESTS,
        Task(
            name="dutch-antecedents",
            version=1,
            language="nl",
            data_hash="5c9fadec4a35",
            default=True,
            description="The design of antecedents in Dutch, in 6 families, model-written",
            shows=(
                "Can a model tell what a Dutch gap leaves unsaid? It chooses between two words for "
                "a blank, and the gap's antecedent decides. In matched texts the other word is "
                "right, so word order and frequency do not help."
            ),
            example=(
                "Ellen woont in Breda, en Willem ook. Nora woont in Arnhem. De post voor Willem "
                "gaat dus naar ___. (Breda, and not Arnhem)"
            ),
            headline=("accuracy", "effect", "consistency", "accuracy_overt"),
            dataset="dutch-antecedents",
            load=lambda sources: ellie_dataset.dutch_antecedents(sources.seed),
            family=choices.DutchChoices(),
        ),
        Task(
            name="dutch-probe",
            version=3,
            language="nl",
            data_hash="c3cab8f03b48",
            default=True,
            description="A subject-verb probe (Haagen et al. 2022), trained on UD treebanks",
            shows=(
                "Can a small classifier read from a model's hidden states which noun is each Dutch "
                "verb's subject? It is trained on a treebank (validation), and tested on four "
                "generated grammars (base, np, vp, hard). A second one is trained on generated "
                "sentences, and tested on deeper ones with new words (unseen)."
            ),
            example=(
                "In “De bakker groet de kok en de arts de boer”, groet has two subjects: de bakker "
                "and de arts."
            ),
            headline=(
                "validation_f1",
                "base_f1",
                "np_f1",
                "vp_f1",
                "hard_f1",
                "unseen_f1",
                "unseen_gapped_recall",
                "unseen_subject_elided_recall",
            ),
            options=("treebank", "grammar", "lexicon"),
            citations=(credit.CITATION, *credit.TREEBANK_CITATIONS),
            dataset="dutch_ellipsis_cfg",
            load=probe_items.load,
            family=DutchProbe(),
        ),
        Task(
            name="dutch-pairs",
            version=2,
            language="nl",
            data_hash="4bb78a3c6c1d",
            default=True,
            description="2,400 generated pairs on agreement with an elided subject, bundled",
            shows="Does a Dutch verb agree with its elided subject, past another noun?",
            example="De bakker groette de koks en ___. (lachte, and not lachten)",
            headline=("accuracy", "accuracy_attractor", "accuracy_control"),
            citations=(credit.CITATION,),
            load=dutch_pairs.load,
            family=dutch_pairs.Agreement(),
        ),
    )
}


def task_of(result: Result) -> Task:
    """The task whose family can read the result's records. Each reads its earlier versions'."""
    own = (t for t in OWN_TASKS if t.name == result.task and {*t.headline} <= {*result.headline})
    task = TASKS.get(result.task) or next(own, None)
    if task is None or task.version < result.task_version:
        raise BenchError(
            f"{result.label} was run on version {result.task_version} of {result.task}, which this "
            "release does not have. Run it again, or use the release that made the result."
        )
    return task


def is_partial(result: Result) -> bool:
    return not result.metrics.keys().isdisjoint(task_of(result).family.partial_metrics)


def task_order(result: Result) -> tuple[int, int]:
    """A sorting key. A user's own items come last, and a task's latest version first."""
    return [*TASKS, result.task].index(result.task), -result.task_version


def check_standard(result: Result) -> None:
    """Only a whole run on today's published items may stand beside other people's."""
    task = TASKS.get(result.task)
    if task is None:
        cause = "is not a task of the benchmark"
    elif result.limit or result.seed:
        cause = "was run with --limit or --seed"
    elif result.task_version != task.version:
        cause = f"is of version {result.task_version}, and the task is at version {task.version}"
    elif is_partial(result):
        cause = "has scores for only a part of the items"
    elif result.settings["data"] != task.data_hash:
        cause = "was run on other data than the task's own, as with --grammar or a dial"
    else:
        return
    raise BenchError(
        f"{result.label} on {result.task} {cause}, so others cannot be ranked with it. "
        "Name only the .json files of standard runs."
    )


def language_tasks(language: str, every: bool = False) -> list[Task]:
    """Those that run by default, or every one."""
    tasks = [t for t in TASKS.values() if (every or t.default) and t.language == language.lower()]
    if not tasks:
        known = " or ".join(dict.fromkeys(task.language for task in TASKS.values() if task.default))
        raise BenchError(f"There are no tasks for the language {language!r}. Name {known}.")
    return tasks


def find_tasks(names: str | Iterable[str]) -> list[Task]:
    """Tasks by name. Any entry may be several names with commas between them."""
    listed = names if isinstance(names, str) else ",".join(names)
    wanted = dict.fromkeys(filter(None, (name.strip().lower() for name in listed.split(","))))
    if unknown := [name for name in wanted or [listed] if name not in TASKS]:
        raise BenchError(f"There is no task {unknown[0]!r}. The tasks are {', '.join(TASKS)}.")
    return [TASKS[name] for name in wanted]
