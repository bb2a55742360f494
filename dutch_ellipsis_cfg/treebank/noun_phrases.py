"""Candidate noun phrases in a dependency graph, cut like the generated ones.

A phrase is a head with the determiners and modifiers before it and the rest of its name after it.
Prepositions, later modifiers and other conjuncts stay outside, so phrases never overlap.
"""

from collections.abc import Set
from itertools import takewhile

from dutch_ellipsis_cfg.treebank.graph import Graph, Node, NodeId

_NOMINAL = ("NOUN", "PROPN", "PRON")
_ARGUMENTS = ("nsubj", "obj", "iobj", "obl", "nmod")
_NAME_PARTS = ("flat", "fixed")
_PREMODIFIERS = ("det", "amod", "nummod", "nmod", "compound")


def noun_phrases(graph: Graph, verbs: Set[NodeId]) -> dict[NodeId, tuple[NodeId, NodeId]]:
    """The first and last word of the phrase of each head, in text order."""
    words = [node for node in graph.values() if not node.is_empty]
    heads = [i for i, word in enumerate(words) if word.id not in verbs and _is_head(word)]
    taken = {words[i].id for i in heads} | set(verbs)
    phrases = {}
    for i in heads:
        head = words[i]
        before = _extend(head, words[:i][::-1], _PREMODIFIERS, graph, taken)
        after = _extend(head, words[i + 1 :], _NAME_PARTS, graph, taken)
        taken.update(before, after)
        phrases[head.id] = (before[-1], after[-1])
    return phrases


def _is_head(word: Node) -> bool:
    """A subject may be of any word class. So may other arguments, or the class would reveal it."""
    if word.heads("nsubj"):
        return True
    is_possessive = word.upos == "PRON" and word.deprel == "nmod:poss"
    # A relative pronoun (`ref`) is no candidate: its antecedent has its links.
    if is_possessive or word.heads("ref") or word.relation in (*_NAME_PARTS, "det", "compound"):
        return False
    return word.upos in _NOMINAL or (word.relation in _ARGUMENTS and word.upos != "ADV")


def _extend(
    head: Node, outwards: list[Node], relations: tuple[str, ...], graph: Graph, taken: set[NodeId]
) -> list[NodeId]:
    """The head, and the free words next to it that lie under it by one of these relations."""
    words = takewhile(
        lambda word: word.id not in taken and _relation_to(head, word, graph) in relations, outwards
    )
    return [head.id, *(word.id for word in words)]


def _relation_to(head: Node, word: Node, graph: Graph) -> str | None:
    """The relation of the dependent of `head` that contains `word`."""
    for _ in graph:  # bounded, since a faulty file may have a cycle
        if word.head == head.id:
            return word.relation
        if word.head not in graph:
            break
        word = graph[word.head]
    return None
