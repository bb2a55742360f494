"""The model-written lexicon against the treebanks. `pytest -s` prints the counts."""

from collections import defaultdict

import pytest

from dutch_ellipsis_cfg.grammar.lexicon import load_lexicon
from dutch_ellipsis_cfg.treebank.sources import pinned_files

LEXICON = load_lexicon()
VERBS = LEXICON["transitive"] + LEXICON["intransitive"] + LEXICON["auxiliary"]
VERB_TAGS = {"sg": "tgw|met-t", "pl": "tgw|mv", "past_sg": "verl|ev", "past_pl": "verl|mv"}


@pytest.fixture(scope="module")
def attested(ud_folder):
    """The forms of each lemma under each of the treebanks' own tags (column 5)."""
    forms = defaultdict(set)
    for path in pinned_files(ud_folder):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line[:1].isdigit():
                _, form, lemma, _, tag, *_ = line.split("\t")
                forms[lemma.replace("_", ""), tag].add(form.lower())
    return forms


def compare(what, claims):
    """Check each (our form, attested forms) where anything is attested."""
    checked = [(ours, theirs) for ours, theirs in claims if theirs]
    print(f"\n{what}: {len(checked)} of {len(claims)} attested")
    assert len(checked) >= len(claims) / 10
    assert [(ours, theirs) for ours, theirs in checked if ours not in theirs] == []


def test_size():
    assert len(LEXICON["noun"]) >= 200
    assert len(VERBS) >= 100


def test_articles(attested):
    tags = {"de": "N|soort|ev|basis|zijd|stan", "het": "N|soort|ev|basis|onz|stan"}
    diminutives = {
        form for (_, tag), forms in attested.items() if "ev|dim|onz" in tag for form in forms
    }
    claims = []
    for article, noun in (entry["sg"].split() for entry in LEXICON["noun"]):
        articles = {a for a, tag in tags.items() if noun in attested[noun, tag]}
        claims.append(((article, noun), {(a, noun) for a in articles}))
        if noun in diminutives:
            claims[-1][1].add(("het", noun))
    compare("articles", claims)


def test_plurals(attested):
    nouns = [(entry["sg"].split()[1], entry["pl"].split()[1]) for entry in LEXICON["noun"]]
    compare("plurals", [(plural, attested[noun, "N|soort|mv|basis"]) for noun, plural in nouns])


def test_verb_forms(attested):
    claims = []
    for verb in VERBS:
        tags = VERB_TAGS if verb["sg"].endswith("t") else VERB_TAGS | {"sg": "tgw|ev"}  # kan, wil
        claims += [(verb[f], attested[verb["inf"], f"WW|pv|{tag}"]) for f, tag in tags.items()]
    compare("verb forms", claims)
