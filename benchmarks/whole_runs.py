"""Whole processes, beside lm-eval's command and beside release 1.0.0's.

    python -m benchmarks.whole_runs lm-eval openai-community/gpt2 [--limit 3]
    python -m benchmarks.whole_runs release openai-community/gpt2 --old COMMAND [--share 0.25]
    python -m benchmarks.whole_runs pages openai-community/gpt2 --old COMMAND [--results DIR]

COMMAND is `ellipsis-bench` in an environment that has 1.0.0.
"""

import argparse
import contextlib
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.inputs import variants
from benchmarks.measuring import COMMAND, hardware, process
from benchmarks.peers import best_batch_size, lm_eval
from ellipsis_bench.hub.lm_eval import LOADER, WRITERS
from ellipsis_bench.results.lookup import find_results

# The default tasks of each release, with their groups: for antecedents, the wordings of a family.
OURS = {"antecedents": 18, "ellie": 115}
OLD = {"ellie": 115, "quintuplets": 160, "crossed": 1024}
OTHER = "distilbert/distilgpt2"  # to compare with


def beside_lm_eval(model: str, limit: int | None) -> None:
    """Ours also scores the overt twins and the hard level, which the exported task lacks."""
    items = variants(limit)
    for name, content in (WRITERS["antecedents"](items, 1) | {"loader.py": LOADER}).items():
        Path(name).write_bytes(content)
    sample = [item.text.replace("___", item.right) for item in items[:: len(items) // 32]][:32]
    size = best_batch_size(lm_eval(model, "causal", "cpu"), sample, 8)
    ours = process(COMMAND, "run", model, "-t", "antecedents", *["--limit", limit] * bool(limit))
    theirs = process(
        *(sys.executable, "-m", "lm_eval", "--model", "hf"),
        *("--device", "cpu", "--batch_size", size),
        *("--model_args", f"pretrained={model},dtype=float32", "--tasks", "antecedents"),
        *("--include_path", ".", "--output_path", "theirs"),
    )
    [result], [file] = find_results("results"), Path("theirs").rglob("results*.json")
    accuracy = json.loads(file.read_bytes())["results"]["antecedents"]["acc,none"]
    print(
        f"{len(items)} variants: {ours} against {theirs}, {theirs.seconds / ours.seconds:.2f}x; "
        f"accuracy {result.metrics['accuracy']['value']:.4f} and {accuracy:.4f}"
    )


def default_run(command: Path, model: str, tasks: dict[str, int], share: float) -> float:
    """With a share under 1, an estimate: each task runs on that share, and is scaled up."""
    if share == 1:
        return process(command, "run", model).seconds
    Path("one.txt").write_text("Yes.")
    start = total = process(command, "score", model, "one.txt").seconds
    for task, groups in tasks.items():
        limit = max(1, round(share * groups))
        seconds = process(command, "run", model, "-t", task, "--limit", limit).seconds
        print(f"  {task}, {limit} of {groups}: {seconds:.1f} s, of which {start:.1f} s is starting")
        total += (seconds - start) * groups / limit
    return total


def beside_release(model: str, old: Path, share: float) -> None:
    ours, theirs = default_run(COMMAND, model, OURS, share), default_run(old, model, OLD, share)
    print(f"default run: {ours:.0f} s against {theirs:.0f} s, {theirs / ours:.2f}x")


def pages(model: str, old: Path, limit: int | None, results: Path | None) -> None:
    """Each release reads its own bundled results and its own run, and then both read `results`."""
    run = ["run", model, *["--limit", limit] * bool(limit)]
    steps = {
        "compare, bundled": ["compare", model, OTHER, "--results-dir", "none", "-o", "a"],
        "leaderboard, bundled": ["leaderboard"],
        "rerun": run,
        "report on that run": ["report", model],
    }
    if results:
        same = ["--results-dir", results]
        steps |= {
            "compare, same results": ["compare", model, OTHER, *same, "-o", "b"],
            "leaderboard, same results": ["leaderboard", "--no-bundled", results],
        }

    def seconds(command: Path) -> list[float]:
        with contextlib.chdir(tempfile.mkdtemp(dir=".")):
            process(command, *run)
            return [process(command, *words, repeats=2).seconds for words in steps.values()]

    for name, ours, theirs in zip(steps, seconds(COMMAND), seconds(old), strict=True):
        print(f"{name}: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("lm-eval", "release", "pages"))
    parser.add_argument("model")
    parser.add_argument("--limit", type=int, help="lm-eval, pages: as for run")
    parser.add_argument("--old", type=Path, help="release, pages: the command of 1.0.0")
    parser.add_argument("--share", type=float, default=1, help="release: of each task")
    parser.add_argument("--results", type=Path, help="pages: a folder that 1.0.0 wrote")
    args = parser.parse_args()
    print(f"{args.model}, {hardware('cpu')}")
    old, results = (path and path.absolute() for path in (args.old, args.results))
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        if args.part == "lm-eval":
            beside_lm_eval(args.model, args.limit)
        elif args.part == "release":
            beside_release(args.model, old, args.share)
        else:
            pages(args.model, old, args.limit, results)


if __name__ == "__main__":
    main()
