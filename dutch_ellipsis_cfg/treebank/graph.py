"""A CoNLL-U file as dependency graphs, basic and enhanced."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.files import read_text

NodeId = int | tuple[int, str, int]  # 9, or the empty node 9.1 as (9, ".", 1)

# Lassy and Alpino mark no documents but name them: wiki-135.p.140.s.7
_PLACE_IN_DOCUMENT = re.compile(r"\.(p|head)\.\d+.*")


@dataclass(frozen=True, slots=True)
class Node:
    """A word or an empty node. Relations come without their subtype, except `deprel`."""

    id: NodeId
    form: str
    upos: str
    head: int | None
    deprel: str
    edges: tuple[tuple[str, NodeId], ...]  # enhanced: relation, head
    copied_from: int | None
    space_after: bool

    @property
    def is_empty(self) -> bool:
        return not isinstance(self.id, int)

    @property
    def relation(self) -> str:
        return self.deprel.partition(":")[0]

    def heads(self, *relations: str) -> list[NodeId]:
        """The enhanced heads by any of these relations."""
        return [head for relation, head in self.edges if relation in relations]


Graph = dict[NodeId, Node]


def read_graphs(path: Path) -> list[tuple[str, Graph]]:
    """Each sentence's document and graph."""
    import conllu  # noqa: PLC0415 (GPU hosts lack it)

    text = read_text(path)
    try:
        graphs = list(_with_documents(conllu.parse(text), path))
    except (conllu.exceptions.ParseException, KeyError) as error:
        raise DataError(
            f"{path} is not valid CoNLL-U ({error}). Give each word ten tab-separated columns."
        ) from error
    if not any(node.edges for _, graph in graphs for node in graph.values()):
        raise DataError(
            f"{path} has no enhanced dependencies (column 9), which carry the elided links. "
            "Use a treebank that has them, such as UD Dutch LassySmall or Alpino."
        )
    return graphs


def _with_documents(sentences: list[Any], path: Path) -> Iterator[tuple[str, Graph]]:
    """The document is the last `newdoc`, else what `sent_id` names, else the sentence itself."""
    marked = ""
    for number, tokens in enumerate(sentences, 1):
        place = f"{path.name}:{number}"
        if "newdoc id" in tokens.metadata or "newdoc" in tokens.metadata:
            marked = tokens.metadata.get("newdoc id") or place
        sent_id = (tokens.metadata.get("sent_id") or place).rpartition("\\")[2]
        nodes = [_node(token) for token in tokens if not _is_multiword(token["id"])]
        yield marked or _PLACE_IN_DOCUMENT.sub("", sent_id), {node.id: node for node in nodes}


def _is_multiword(identifier: NodeId) -> bool:
    return isinstance(identifier, tuple) and identifier[1] == "-"


def _node(token: Any) -> Node:
    misc = token["misc"] or {}
    edges = token["deps"] if isinstance(token["deps"], list) else []
    source = misc.get("CopiedFrom") or ""
    return Node(
        id=token["id"],
        form=token["form"],
        upos=token["upos"],
        head=token["head"],
        deprel=token["deprel"],
        edges=tuple((relation.partition(":")[0], head) for relation, head in edges),
        copied_from=int(source) if source.isdecimal() else None,
        space_after=misc.get("SpaceAfter") != "No",
    )
