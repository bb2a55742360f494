"""The wordings of the crossed items.

A decoy stands in a relative clause, which gapping and contrastive sluicing cannot reach into. The
other constructions can, so there the decoy is negated: "too" and "likewise" need an antecedent that
holds. Instruments have no gapped frame, since "and the woman with the towel" is a noun phrase.
"""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Frame:
    """`verb`, `object` and `noun` are the antecedent's; `before` and `between` hold the decoys."""

    role: str
    construction: str
    antecedent: str
    elliptical: str
    overt: str
    answer: str  # spells the verb out, after a sentence whose remnant is `neutral`
    neutral: str = "something else"
    determiner: str = "the"
    future: bool = False
    negated: bool = False


class Decoys(NamedTuple):
    """How one decoy is worded, and how a list of them is introduced at each position."""

    phrase: str
    before: str
    between: str


_PEOPLE = ("who {}", "beside the {bystander} who {}")
# Without "even", never doing it with one tool would suggest doing it with another.
DECOYS = {
    "Patient": Decoys("{verb} the {noun}", *_PEOPLE),
    "Instrument": Decoys("{verb} the {object}, even with the {noun},", *_PEOPLE),
    "Agent": Decoys("the {noun} that {verb}", "near {},", "beside {}"),
}
DISTANCE = "at about half past nine on a cold and rainy morning"

_PATIENT = "the {subject} {before} {verb} the {noun} {distance} {between}"
_INSTRUMENT = "the {subject} {before} {verb} the {object} with the {noun} {distance} {between}"
_AGENT = "{before} the {noun} {verb} {distance} {between}"

FRAMES = (
    # The man who proofread the essay drank the wine, and the woman the beer.
    Frame(
        "Patient",
        "Gapping",
        _PATIENT,
        "and the {other} {remnant}",
        "and the {other} {verb} {remnant}",
        "the {other} {verb} something else",
    ),
    # The man will drink the wine beside the guest who will never proofread the essay, and the
    # woman likewise will the beer.
    Frame(
        "Patient",
        "Pseudo-gapping",
        _PATIENT,
        "and the {other} likewise will {remnant}",
        "and the {other} likewise {verb} {remnant}",
        "the {other} {verb} something else",
        future=True,
        negated=True,
    ),
    # I know which wine the man who proofread the essay drank, but not which beer.
    Frame(
        "Patient",
        "Sluicing",
        "I know which {noun} the {subject} {before} {verb} {distance} {between}",
        "but not {remnant}",
        "but not {remnant} the {subject} {verb}",
        "I don't know what else the {subject} {verb}",
        neutral="what else",
        determiner="which",
    ),
    # … and the woman likewise will with the cleaver. Only an adjunct is left, so the whole verb
    # phrase is gone.
    Frame(
        "Instrument",
        "VP-ellipsis",
        _INSTRUMENT,
        "and the {other} likewise will with {remnant}",
        "and the {other} likewise {verb} the {object} with {remnant}",
        "the {other} {verb} something",
        future=True,
        negated=True,
    ),
    # The man who never wiped the table, even with the cloth, sliced the bread with the knife, and
    # the woman did (so) too, with the cleaver.
    *(
        Frame(
            "Instrument",
            construction,
            _INSTRUMENT,
            f"and the {{other}} {did} too, with {{remnant}}",
            "and the {other} {verb} the {object} too, with {remnant}",
            "the {other} {verb} something",
            negated=True,
        )
        for construction, did in (("VP-ellipsis", "did"), ("Do-so anaphora", "did so"))
    ),
    # Near the bell that never rang, the dog barked, and the puppy did (so) too.
    *(
        Frame(
            "Agent",
            construction,
            _AGENT,
            f"and {{remnant}} {did} too",
            "and {remnant} {verb} too",
            "something else {verb}",
            negated=True,
        )
        for construction, did in (("VP-ellipsis", "did"), ("Do-so anaphora", "did so"))
    ),
)
