"""The commands for Dutch sentences."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ellipsis_bench.cli import shared
from ellipsis_bench.errors import BenchError
from ellipsis_bench.naming import RESULTS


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
    import dutch_ellipsis_cfg as dutch

    try:
        if every_tree:
            sentences = dutch.every_tree(grammar, depth, seed, lexicon)
        else:
            sentences = dutch.generate(grammar, depth, size, seed, lexicon)
    except dutch.DataError as error:
        raise BenchError(str(error)) from error
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for sentence in sentences:
        text = dutch.describe(sentence) + "\n" if show else encode(sentence.to_dict())
        sys.stdout.buffer.write(f"{text}\n".encode())  # bytes, to be the same on any system
    sys.stdout.buffer.flush()


def link(
    model: Annotated[str, Argument(help="A Hub name or a folder.")],
    sentences: Annotated[
        list[str],
        Argument(metavar="SENTENCE...", help="Noun phrases in square brackets, verbs in braces."),
    ],
    output_dir: shared.Output = RESULTS,
    revision: shared.Revision = None,
    device: shared.Device = None,
    data_dir: shared.DataDir = None,
    treebank: shared.Treebank = None,
    trust_remote_code: shared.Trust = False,
) -> None:
    """Link verbs to their subjects with the model's probe, which is trained if need be."""
    from dutch_ellipsis_cfg import describe
    from ellipsis_bench.linking import load_probe, parse_marked

    parsed = [parse_marked(sentence) for sentence in sentences]
    sources = {"output_dir": output_dir, "data_dir": data_dir, "treebank": treebank or ()}
    probe = load_probe(
        model, revision=revision, device=device, trust_remote_code=trust_remote_code, **sources
    )
    for sentence in parsed:
        typer.echo(describe(probe.linked(sentence)))
