"""No rule of word order or number, with no syntax, solves the grammar `hard`."""

import pytest

from dutch_ellipsis_cfg import MAX_DEPTH, generate, word_order_links
from dutch_ellipsis_cfg.grammar.lexicon import load_lexicon
from dutch_ellipsis_cfg.word_order import AFTER_COMMA, comma_links

LEXICON = load_lexicon()
NUMBER = {entry[n]: n for entries in LEXICON.values() for entry in entries for n in ("sg", "pl")}
AUXILIARIES = {entry[n] for entry in LEXICON["auxiliary"] for n in ("sg", "pl")}


def candidates(sentence, agreeing):
    """For each verb, the nouns and their distances. An infinitive stands at its auxiliary."""
    words = [sentence.text[slice(*span)] for span in sentence.verbs]
    for verb in range(len(words)):
        finite = verb - 1 if verb and words[verb - 1] in AUXILIARIES else verb
        yield {
            noun: start - sentence.verbs[finite][0]
            for noun, (start, end) in enumerate(sentence.nouns)
            if not agreeing or NUMBER[sentence.text[start:end].lower()] == NUMBER[words[finite]]
        }


def rule(pick, agreeing):
    return lambda sentence: [
        (verb, noun)
        for verb, nouns in enumerate(candidates(sentence, agreeing))
        for noun in (pick(nouns) if nouns else ())
    ]


PICKS = {
    "every noun": list,
    "first noun": lambda nouns: [min(nouns)],
    "nearest noun before": lambda nouns: [min(nouns, key=lambda n: (nouns[n] > 0, abs(nouns[n])))],
    "nearest noun after": lambda nouns: [min(nouns, key=lambda n: (nouns[n] < 0, abs(nouns[n])))],
    "every other noun": lambda nouns: list(nouns)[::2],
}


def after_commas(verbs):
    """The word-order rule, but a noun after a comma takes these of the verbs before it."""

    def links(sentence):
        found = set(word_order_links(sentence))
        for noun, (start, _) in enumerate(sentence.nouns):
            if AFTER_COMMA.search(sentence.text[:start]):
                before = [verb for verb, span in enumerate(sentence.verbs) if span[0] < start]
                found = {link for link in found if link[1] != noun}
                found |= {(verb, noun) for verb in before[verbs]}
        return found

    return links


VERBS = {"first": slice(1), "last": slice(-1, None), "every": slice(None)}
RULES = {"word order": word_order_links, "commas": comma_links}
RULES |= {f"commas, {name} verb": after_commas(verbs) for name, verbs in VERBS.items()}
RULES |= {
    name + " that agrees" * agreeing: rule(pick, agreeing)
    for name, pick in PICKS.items()
    for agreeing in (False, True)
}


@pytest.mark.parametrize("depth", range(2, MAX_DEPTH + 1))
def test_no_shallow_rule_solves_hard(depth):
    sentences, scores = list(generate("hard", depth, 300)), {}
    for name, links in RULES.items():
        pairs = [(set(links(s)), set(s.links)) for s in sentences]
        correct = sum(len(predicted & gold) for predicted, gold in pairs)
        scores[name] = 2 * correct / sum(len(predicted) + len(gold) for predicted, gold in pairs)
    print(depth, {name: round(score, 2) for name, score in scores.items()})
    assert max(scores.values()) < 0.65


def test_a_gapped_subject_has_its_verbs_number_by_chance():
    agrees = [
        noun in list(candidates(sentence, agreeing=True))[verb]
        for sentence in generate("hard", 2, 2000)
        for verb, noun in sentence.elided * sentence.has_gapping
    ]
    assert sum(agrees) / len(agrees) == pytest.approx(0.5, abs=0.05)
