"""Subject-verb links in an enhanced dependency graph."""

from collections.abc import Iterator

from dutch_ellipsis_cfg.treebank.graph import Graph, Node, NodeId


def subject_links(graph: Graph) -> dict[tuple[NodeId, NodeId], bool]:
    """Whether each (verb, subject) pair of overt words is linked only across an ellipsis."""
    links: dict[tuple[NodeId, NodeId], bool] = {}
    for subject in graph.values():
        if subject.is_empty:
            continue
        predicates = [graph[head] for head in subject.heads("nsubj") if head in graph]
        for predicate in predicates:
            is_shared = _borrows_subject(predicate, predicates, graph)
            for verb, is_gapped in _verbs(predicate, graph):
                link = (verb, subject.id)
                links[link] = links.get(link, True) and (is_shared or is_gapped)
    verbs = {verb for verb, _ in links}  # a subject that has a subject is a clause, not a noun
    return {link: is_elided for link, is_elided in links.items() if link[1] not in verbs}


def _verbs(predicate: Node, graph: Graph) -> Iterator[tuple[NodeId, bool]]:
    """A predicate's overt verbs, auxiliaries and copulas, each with whether it is gapped here."""
    helpers = [node for node in graph.values() if predicate.id in node.heads("aux", "cop")]
    for node in (predicate, *helpers):
        verb = node.copied_from if node.is_empty else node.id
        if verb in graph and graph[verb].upos in ("VERB", "AUX"):
            serves_two = node is not predicate and len(node.heads("aux", "cop")) > 1
            yield verb, node.is_empty or (serves_two and node.head != predicate.id)


def _borrows_subject(predicate: Node, sharing: list[Node], graph: Graph) -> bool:
    """Whether this is a later conjunct with no subject of its own, or the complement of one.

    `sharing` holds the predicates that have the same subject.
    """
    if any(node.head == predicate.id and node.relation == "nsubj" for node in graph.values()):
        return False
    others = [other for other in sharing if other is not predicate]
    return any(
        other.id in predicate.heads("conj")
        or (other.id in predicate.heads("xcomp") and _borrows_subject(other, others, graph))
        for other in others
    )
