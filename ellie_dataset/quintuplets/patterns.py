"""The wordings of each construction, in which the bundled frames are set.

Slots: `verb` and `past`; `elided`, the object that goes unsaid with the verb; `subject1` and
`rest1` of the antecedent; `subject2` and `rest2` of the elliptical clause. `rest2` is also given
as `adjunct` or as `object`, whichever it is. An adjunct divides into `preposition1` and `noun1`
(or `…2`). `too` is "too" where `rest2` is empty.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pattern:
    construction: str
    antecedent: str
    elliptical: str
    overt: str
    question: str
    complement: str = "{elided} {object}"


PAST = "{subject1} {past} {elided} {rest1}"
WILL = "{subject1} will {verb} {elided} {rest1}"
WHAT_DID = "what {subject2} did {adjunct} was"
WHAT_WILL = "what {subject2} will do {adjunct} is"
AND_PAST = "and {subject2} {past} {elided} {rest2} {too}"

PATTERNS = {
    # The baker sliced a loaf with a knife, and the cook did too, with a cleaver.
    "did-too": Pattern(
        "VP-ellipsis",
        PAST,
        "and {subject2} did too, {rest2}",
        "and {subject2} {past} {elided} too, {rest2}",
        WHAT_DID,
    ),
    "will-too": Pattern(
        "VP-ellipsis",
        WILL,
        "and {subject2} will too, {rest2}",
        "and {subject2} will {verb} {elided} too, {rest2}",
        WHAT_WILL,
    ),
    # The baker sliced a loaf with a knife, and the cook did so with a cleaver.
    "did-so": Pattern(
        "Do-so anaphora", PAST, "and {subject2} did so {rest2} {too}", AND_PAST, WHAT_DID
    ),
    "did-the-same": Pattern(
        "Do-so anaphora", PAST, "and {subject2} did the same {rest2}", AND_PAST, WHAT_DID
    ),
    # The chef peeled the potato, and the apprentice the carrot.
    "gapped": Pattern("Gapping", PAST, "and {subject2} {rest2}", AND_PAST, WHAT_DID),
    "gapped-will": Pattern(
        "Gapping",
        WILL,
        "and {subject2} {rest2}",
        "and {subject2} will {verb} {elided} {rest2}",
        WHAT_WILL,
    ),
    # The chef will peel the potato, just as the apprentice will the carrot.
    "as-will": Pattern(
        "Pseudo-gapping",
        WILL,
        "just as {subject2} will {rest2}",
        "just as {subject2} will {verb} {elided} {rest2}",
        WHAT_WILL,
    ),
    "as-would": Pattern(
        "Pseudo-gapping",
        "{subject1} would {verb} {elided} {rest1}",
        "just as {subject2} would {rest2}",
        "just as {subject2} would {verb} {elided} {rest2}",
        "what {subject2} would do {adjunct} is",
    ),
    # I know which chef peeled the potatoes, but not which cook.
    "which-subject": Pattern(
        "Sluicing",
        "I know {subject1} {past} {elided}",
        "but not {subject2}",
        "but not {subject2} {past} {elided}",
        "what I don't know is {subject2}",
    ),
    # I know which potatoes the chef peeled, but not which carrots.
    "which-phrase": Pattern(
        "Sluicing",
        "I know {rest1} {subject1} {past} {elided}",
        "but not {rest2}",
        "but not {rest2} {subject1} {past} {elided}",
        "what I don't know is {rest2} {subject1}",
        "{elided}",
    ),
    # I know which knives the baker sliced loaves with, but not which cleavers.
    "which-noun": Pattern(
        "Sluicing",
        "I know {noun1} {subject1} {past} {elided} {preposition1}",
        "but not {noun2}",
        "but not {noun2} {subject1} {past} {elided} {preposition2}",
        "what I don't know is {noun2} {subject1}",
        "{elided} {preposition2}",
    ),
    # Last time, the baker sliced a loaf with a knife, but this time I don't know what with, maybe
    # a cleaver. English strands the preposition after a bare wh-word only, and only "what" asks
    # for an instrument, so the filler follows as a guess.
    "what-with": Pattern(
        "Sluice-stranding",
        "last time, " + PAST,
        "but this time I don't know what with, maybe {noun2}",
        "but this time I don't know what {subject1} {past} {elided} with, maybe {noun2}",
        "what I don't know is what {subject1}",
        "{elided} with, maybe {noun2}",
    ),
}
