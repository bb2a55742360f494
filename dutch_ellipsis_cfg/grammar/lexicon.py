"""The content words: person nouns and verbs, with their forms."""

from pathlib import Path

from dutch_ellipsis_cfg.errors import DataError
from dutch_ellipsis_cfg.files import BUNDLED, are_strings, check_table, read_toml
from dutch_ellipsis_cfg.grammar.separable import is_separable

Entry = dict[str, str]
Lexicon = dict[str, list[Entry]]

NOUN = "noun"
AUXILIARY = "auxiliary"  # the only category whose words may repeat within a sentence
_VERB_FORMS = ("sg", "pl", "past_sg", "past_pl", "inf")
FORMS = {
    NOUN: ("sg", "pl"),
    "transitive": _VERB_FORMS,
    "intransitive": _VERB_FORMS,
    AUXILIARY: _VERB_FORMS,
}


def load_lexicon(path: str | Path | None = None) -> Lexicon:
    """The entries of each category, from a TOML file or else the bundled one."""
    path = BUNDLED / "lexicon.toml" if path is None else Path(path)
    table = read_toml(path)
    try:
        check_table(table, {"source": str, "inseparable": list} | dict.fromkeys(FORMS, list))
        lexicon = {
            category: [(_noun if category == NOUN else _verb)(r) for r in table.get(category, [])]
            for category in FORMS
        }
        _check_distinct(lexicon)
        _check_inseparable(lexicon, table.get("inseparable", []))
    except DataError as error:
        raise DataError(f"In the lexicon {path}, {error}") from None
    return lexicon


def _noun(row: list[str]) -> Entry:
    if not are_strings(row) or len(row) != 3 or row[0] not in ("de", "het"):
        raise DataError(
            f"the noun {row} is malformed. Give the article (de or het), singular and plural, "
            'as in ["het", "kind", "kinderen"].'
        )
    article, singular, plural = row
    return {"sg": f"{article} {singular}", "pl": f"de {plural}"}


def _verb(row: list[str]) -> Entry:
    if not are_strings(row) or len(row) != 4:
        raise DataError(
            f"the verb {row} is malformed. Give the singular and plural of the present and the "
            'past, as in ["ziet", "zien", "zag", "zagen"].'
        )
    infinitive = row[1]  # always spelt like the present plural
    return dict(zip(_VERB_FORMS, [*row, infinitive], strict=True))


def _check_inseparable(lexicon: Lexicon, vouched_for: list[str]) -> None:
    for entry in (entry for entries in lexicon.values() for entry in entries if "inf" in entry):
        verb = entry["inf"]
        if is_separable([*entry.values()], "" if verb in vouched_for else verb):
            raise DataError(
                f"'{verb}' looks separable, and the grammars cannot move a particle to the end of "
                f'a clause. Remove it or, if it does not separate, add inseparable = ["{verb}"].'
            )


def _check_distinct(lexicon: Lexicon) -> None:
    """Different entries must read differently, or different draws could give the same text."""
    seen: set[str] = set()
    for entries in lexicon.values():
        for entry in entries:
            if shared := seen.intersection(entry.values()):
                raise DataError(f"'{min(shared)}' belongs to two entries. Remove one of them.")
            seen.update(entry.values())
