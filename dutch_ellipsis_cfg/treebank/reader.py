"""Natural sentences with their subject-verb links, split by document."""

__lazy_modules__ = ["dutch_ellipsis_cfg.treebank.sources"]

import os
from collections.abc import Iterable
from pathlib import Path

from dutch_ellipsis_cfg.sentence import Sentence, Span
from dutch_ellipsis_cfg.treebank.graph import Graph, NodeId, read_graphs
from dutch_ellipsis_cfg.treebank.noun_phrases import noun_phrases
from dutch_ellipsis_cfg.treebank.sources import pinned_files
from dutch_ellipsis_cfg.treebank.splits import split_by_document
from dutch_ellipsis_cfg.treebank.subjects import subject_links

Name = str | os.PathLike[str]


def load_treebank(
    data_dir: Name | None = None, files: Iterable[Name] | Name | None = None
) -> dict[str, list[Sentence]]:
    """The sentences that have a link, each text once, as train, validation and test.

    They come from the CoNLL-U `files` if given, else from the pinned UD files: those in `data_dir`
    or $ELLIPSIS_BENCH_DATA, or else downloaded.
    """
    if files is None:
        files = pinned_files(data_dir)
    elif isinstance(files, str | os.PathLike):
        files = [files]
    sentences: dict[str, Sentence] = {}
    for path in files:
        for document, graph in read_graphs(Path(path).expanduser()):
            sentence = _sentence(document, graph)
            if sentence.links:
                sentences.setdefault(sentence.text, sentence)
    return split_by_document(list(sentences.values()))


def _sentence(document: str, graph: Graph) -> Sentence:
    text, spans = _text(graph)
    found = subject_links(graph)
    verbs = sorted({verb for verb, _ in found}, key=spans.__getitem__)
    phrases = noun_phrases(graph, set(verbs))
    heads = list(phrases)
    links = {
        (verbs.index(verb), heads.index(subject)): is_elided
        for (verb, subject), is_elided in found.items()
    }
    return Sentence(
        text=text,
        verbs=tuple(spans[verb] for verb in verbs),
        nouns=tuple((spans[first][0], spans[last][1]) for first, last in phrases.values()),
        links=tuple(sorted(links)),
        elided=tuple(sorted(link for link in links if links[link])),
        document=document,
    )


def _text(graph: Graph) -> tuple[str, dict[NodeId, Span]]:
    text, spans = "", {}
    for node in graph.values():
        if not node.is_empty:
            spans[node.id] = (len(text), len(text) + len(node.form))
            text += node.form + " " * node.space_after
    return text.rstrip(), spans
