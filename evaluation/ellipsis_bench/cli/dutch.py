"""The commands for Dutch sentences."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ellipsis_bench.cli import shared
from ellipsis_bench.errors import BenchError
from ellipsis_bench.paths import RESULTS
lazy import dutch_ellipsis_cfg as dutch
lazy from ellie_dataset.marking import unmarked
lazy from ellipsis_bench.running.evaluation import load_probe
lazy from ellipsis_bench.tasks.sources import reading_data

MARKS = re.compile(r"\[[^][{}]+\]|\{[^][{}]+\}")


def generate(
    grammar: Annotated[str, Option(help="base, np, vp, hard, or a grammar file.")] = "vp",
    depth: Annotated[int, Option(help="How deeply the rules nest.")] = 2,
    size: Annotated[int, Option("-n", "--size", help="How many sentences.")] = 10,
    seed: Annotated[int, Option(help="The same seed gives the same bytes.")] = 0,
    lexicon: Annotated[Path | None, Option(help="A lexicon file of your own.")] = None,
    every_tree: Annotated[
        bool, Option("--every-tree", help="One sentence for each tree, in place of a sample.")
    ] = False,
    show: Annotated[bool, Option("--show", help="Links and trees for a person to read.")] = False,
) -> None:
    """Print Dutch sentences with their subject-verb links, as JSON Lines."""
    with reading_data():
        if every_tree:
            sentences = dutch.every_tree(grammar, depth, seed, lexicon)
        else:
            sentences = dutch.generate(grammar, depth, size, seed, lexicon)
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for sentence in sentences:
        text = dutch.describe(sentence) + "\n" if show else encode(sentence.to_dict())
        sys.stdout.buffer.write(f"{text}\n".encode())  # bytes, to be the same on any system
    sys.stdout.buffer.flush()


@shared.with_model_options
def link(
    model: Annotated[str, Argument(help="A Hub name or a folder.")],
    sentences: Annotated[
        list[str],
        Argument(metavar="SENTENCE...", help="Noun phrases in square brackets, verbs in braces."),
    ],
    output_dir: shared.Output = RESULTS,
    data_dir: shared.DataDir = None,
    treebank: shared.Treebank = None,
    **model_options: Any,
) -> None:
    """Link verbs to their subjects with the model's probe, which is trained if need be."""
    parsed = [parse_marked(sentence) for sentence in sentences]
    sources = {"output_dir": output_dir, "data_dir": data_dir, "treebank": treebank or ()}
    probe = load_probe(model, **sources, **model_options)
    for sentence in parsed:
        links = probe.link(sentence.text, verbs=sentence.verbs, nouns=sentence.nouns)
        typer.echo(dutch.describe(replace(sentence, links=tuple(links))))


def parse_marked(marked: str) -> dutch.Sentence:
    """Read "[De bakker] {groet} [de kok]": noun phrases in brackets, verbs in braces."""
    text, spans = unmarked(marked, MARKS)
    found = list(zip(MARKS.findall(marked), spans, strict=True))
    verbs, nouns = (tuple(span for words, span in found if words[0] == mark) for mark in "{[")
    if not (verbs and nouns) or re.search(r"[][{}]", text):
        raise BenchError(
            f"Cannot read the marks in {marked!r}. Put each noun phrase in [brackets] and each "
            "verb in {braces}, with no mark inside another."
        )
    return dutch.Sentence(text, verbs, nouns)
