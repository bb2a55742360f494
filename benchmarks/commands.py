"""Each command as a whole process, start-up included.

python -m benchmarks.commands {start,run,reports}
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from benchmarks.inputs import texts
from benchmarks.measuring import COMMAND, process
from benchmarks.peers import PEERS
from ellipsis_bench.results import store
from ellipsis_bench.results.lookup import find_results
from ellipsis_bench.tasks import TASKS

TEN_SENTENCES = {"openai-community/gpt2": "causal", "google-bert/bert-base-cased": "masked"}
MODELS_ON_THE_BOARD = (20, 200)


def start(scratch: Path) -> None:
    for argument in ("--help", "tasks"):
        print(f"{argument}: {process(COMMAND, argument, repeats=5)}")
    (file := scratch / "ten.txt").write_text("\n".join(texts("unrelated", 10)), "utf-8")
    for model, kind in TEN_SENTENCES.items():
        print(f"ten sentences, {model}: {process(COMMAND, 'score', model, file, repeats=2)}")
        for peer in PEERS if kind == "causal" else ["minicons"]:
            command = (sys.executable, "-m", "benchmarks.peers", peer, model, kind, file)
            print(f"  {peer}: {process(*command, repeats=2)}")


def run(scratch: Path, model: str, limit: int | None) -> None:
    options = ["-o", scratch / "results", *(["--limit", limit] if limit else [])]
    for task in TASKS:
        print(f"run -t {task}: {process(COMMAND, 'run', model, '-t', task, *options)}")
    print(f"run, with its results saved: {process(COMMAND, 'run', model, *options)}")


def reports(scratch: Path, source: Path) -> None:
    """The board's models are copies of those in `source`, under other names."""
    results = find_results(source)
    models = list(dict.fromkeys(result.model for result in results))
    options = ["--results-dir", source, "-o"]
    print(f"report: {process(COMMAND, 'report', models[0], *options, scratch / 'report')}")
    print(f"compare: {process(COMMAND, 'compare', models[0], models[-1], *options, scratch / 'c')}")
    for size in MODELS_ON_THE_BOARD:
        folder = scratch / f"board-{size}"
        for number, model in zip(range(size), cycle(models)):
            for result in (
                replace(r, model=f"{model}-{number}") for r in results if r.model == model
            ):
                path = store.result_path(folder, result.model, "", result.task, result.signature)
                store.check_writable(path.parent)
                store.save_result(result, path, overwrite=True)
        cost = process(COMMAND, "leaderboard", folder, "-o", scratch / f"site-{size}")
        print(f"leaderboard, {size} models besides ours: {cost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("start", "run", "reports"))
    parser.add_argument("--model", default="distilbert/distilgpt2", help="for run")
    parser.add_argument("--limit", type=int, help="for run")
    parser.add_argument("--results", type=Path, default="results", help="whole runs, for reports")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if args.part == "start":
            start(Path(name))
        elif args.part == "run":
            run(Path(name), args.model, args.limit)
        else:
            reports(Path(name), args.results)


if __name__ == "__main__":
    main()
