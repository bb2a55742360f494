"""How to cite the benchmark, the sources of its tasks, and a result."""

from collections.abc import Sequence

from ellipsis_bench.results.lookup import is_bundled
from ellipsis_bench.results.result import Result
from ellipsis_bench.tasks import TASKS
from ellipsis_bench.version import YEAR, __version__

KINDS = {
    "causal": "a causal model",
    "masked": "a masked model",
    "encoder-decoder": "an encoder-decoder",
    "encoder": "an encoder",
}


def benchmark_entry(note: str, version: str = __version__) -> str:
    return f"""\
@misc{{ellipsis-bench-{version},
  title = {{ellipsis-bench: A Benchmark of Ellipsis Understanding in Language Models}},
  author = {{{{The ellipsis-bench contributors}}}},
  version = {{{version}}},
  year = {{{YEAR}}},
  note = {{{note}}}
}}"""


def pinned(result: Result) -> tuple[str, int, str]:
    return result.task, result.task_version, result.settings["data"]


def bibtex(tasks: Sequence[tuple[str, int, str]], version: str = __version__) -> str:
    """The benchmark's entry, which pins each task's version and data, and then each source's."""
    used = ", ".join(
        f"{name} v{number} (data {data})" for name, number, data in dict.fromkeys(tasks)
    )
    sources = (source for name, *_ in tasks if name in TASKS for source in TASKS[name].citations)
    entry = benchmark_entry(f"Version {version}. Tasks: {used}", version)
    return "\n\n".join([entry, *dict.fromkeys(sources)])


def made_by(result: Result) -> str:
    """The version that computed the result, which need not be the installed one."""
    return str(result.environment["libraries"]["ellipsis-bench"])


def version_to_cite(result: Result) -> str:
    """A bundled result is cited by the release that ships it, since it was computed before that."""
    return __version__ if is_bundled(result) else made_by(result)


def methods_sentence(result: Result) -> str:
    kind = KINDS.get(result.kind, result.kind)
    kind = f"on a server, on {result.date}" if "server" in result.environment else kind
    model = result.environment.get("model", result.model)  # its own name, if --name gave another
    part = f", on at most {result.limit} groups of each subset" if result.limit else ""
    return (
        f"We evaluated {model} ({kind}, revision {result.revision}) on the "
        f"task {result.task} (version {result.task_version}) of ellipsis-bench {made_by(result)}"
        f"{part}, with the signature {result.signature}."
    )
