"""Fill a sentence template. Words in braces in a slot's value mark the spans to find again."""

import re

from ellie_dataset.design.items import Span

MARK = re.compile(r"\{(.*?)\}")


def filled(template: str, slots: dict[str, str]) -> str:
    """The text, its marks still in it, with the gaps of empty slots closed."""
    text = " ".join(template.format(**slots).split())
    return re.sub(r"( ?,)+", ",", text).removesuffix(",")


def sentence(template: str, slots: dict[str, str]) -> str:
    text = filled(template, slots)
    return f"{text[0].upper()}{text[1:]}."


def unmarked(marked: str, mark: re.Pattern[str] = MARK) -> tuple[str, list[Span]]:
    """The text without its braces, and the spans that they enclosed."""
    spans = [
        (match.start() - 2 * index, match.end() - 2 * index - 2)
        for index, match in enumerate(mark.finditer(marked))
    ]
    return mark.sub(lambda match: match[0][1:-1], marked), spans
