"""One text with a blank and two options, and the dials that make it harder."""

from dataclasses import dataclass

from ellie_dataset.errors import DataError

FORM = ("auxiliary", "polarity", "silent-noun")  # what may stand at the gap
MEANING = (  # what the gap says
    "fragment",
    "sprouting",
    "stripping",
    "sluicing",
    "backward-gap",
    "gapping",
    "pseudogapping",
    "strict-sloppy",
    "chain",
)
DUTCH = ("polarity", "silent-noun", "fragment", "stripping", "sluicing", "gapping")
FILL_QUESTION = "Which word fills the blank?"


@dataclass(frozen=True, kw_only=True)
class Variant:
    text: str
    right: str
    wrong: str
    set: str
    family: str
    wording: str
    overt: str | None = None
    passage: str | None = None  # what a chat model reads, if that is not the whole text
    question: str = FILL_QUESTION
    level: str = "plain"
    # What each shallow rule scores: 1 if it picks the right option, and 0.5 if it picks neither.
    first_mention: float = 0.5
    nearest_mention: float = 0.5
    bag_of_words: float = 0.5
    main_clause: float | None = None
    clause_deleted: float | None = None

    @property
    def subset(self) -> str:
        return self.family if self.level == "plain" else self.level

    @property
    def group(self) -> str:
        return self.wording if self.level == "plain" else f"{self.wording}-{self.level}"


@dataclass(frozen=True)
class Dials:
    """The defaults are those of the hard level."""

    clauses: int = 2  # more passages of the same shape, around the one that is asked about
    aside: int = 12  # the most words of an aside before the elliptical clause
    links: int = 3  # of a chain

    def __post_init__(self) -> None:
        for name, least, most in (("clauses", 0, 3), ("aside", 0, 40), ("links", 1, 6)):
            if (value := getattr(self, name)) not in range(least, most + 1):
                raise DataError(f"{name} is {value!r}, but must be from {least} to {most}.")


PLAIN = Dials(clauses=0, aside=0, links=1)
