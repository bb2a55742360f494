"""A user's own grammar and lexicon."""

import pytest

from dutch_ellipsis_cfg import GRAMMARS, DataError, every_tree, generate
from dutch_ellipsis_cfg.files import BUNDLED, read_toml
from dutch_ellipsis_cfg.generation.probe_sets import by_depth
from dutch_ellipsis_cfg.grammar.lexicon import load_lexicon

LEXICON = """
noun = [["de", "kok", "koks"], ["het", "kind", "kinderen"], ["de", "arts", "artsen"],
        ["de", "gids", "gidsen"], ["de", "tolk", "tolken"], ["de", "boer", "boeren"]]
intransitive = [["lacht", "lachen", "lachte", "lachten"]]
"""
CLAUSE = "S -> s:noun.sg v:intransitive.sg"


def rule(text, *extra):
    return "\n".join(["[[rules]]", f'rule = "{text}"', *extra, ""])


LINK = 'links = { v = "s" }'
GAP = rule("GAP(verb) -> s:noun.sg ook", 'elided = { verb = "s" }')


def test_a_gap_may_precede_its_antecedent_and_a_file_may_have_a_bom(write):
    text = rule("S -> omdat GAP(v) en s:noun.sg v:intransitive.sg", LINK) + GAP
    [sentence] = every_tree(write("g.toml", text, "utf-8-sig"))
    assert (sentence.links, sentence.elided) == (((0, 0), (0, 1)), ((0, 0),))


def test_no_text_repeats_up_to_capacity_though_trees_differ_only_in_brackets(write):
    text = rule("S -> A noun.sg") + rule("S -> noun.sg A") + rule("A -> noun.sg")
    files = {"grammar": write("g.toml", text), "lexicon": write("l.toml", LEXICON)}
    for seed in range(5):
        sentences = list(generate(size=25, seed=seed, **files))
        assert len({sentence.text for sentence in sentences}) == 25
        assert len({sentence.tree.startswith("[S [A") for sentence in sentences}) == 2
    with pytest.raises(DataError, match="only 25 different sentences"):
        generate(size=26, **files)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rules = [", "not valid TOML"),
        ("", "Give S rules"),
        ("rule = 1", "key 'rule' is unknown"),
        ("rules = 1", "Make it a list"),
        ("rules = [1]", "a rule has no text"),
        ("[choices]\nA = []", "choice A is malformed"),
        ('[choices]\nS = ["ja"]\n' + rule("S -> ja"), "both a choice and a phrase"),
        (rule("S noun.sg"), "is not a rule"),
        (rule("S -> "), "is not a rule"),
        (rule("S -> {noun}"), "is not a slot"),
        (rule("S -> s:ja"), "neither a phrase nor"),
        (rule("S -> verb.sg"), "category 'verb' is unknown"),
        (rule("S -> noun"), "no known form"),
        (rule("S -> NP"), "nothing defines NP"),
        (rule("S -> , ja"), "opens with a comma"),
        (rule("S -> ja die/dat"), "no antecedent"),
        (rule("S -> S en S"), "no tree of depth 2"),
        (rule("S -> lacht A") + rule("A -> ja"), "'lacht' is both a function word"),
        (rule(CLAUSE), "intransitive.sg has no subject"),
        (rule(CLAUSE, "links = { v = 1 }"), "link of .* is malformed"),
        (rule(CLAUSE, 'links = { v = "x" }'), "subject is named 'x'"),
        (rule(CLAUSE, 'links = { s = "v" }'), "verb is named 's'"),
        (rule(CLAUSE + " s:noun.pl", LINK), "'s' is used twice"),
        (rule(CLAUSE + " GAP", LINK) + GAP, "GAP is not given"),
        (rule(CLAUSE + " GAP(s)", LINK) + GAP, "verb is named 's'"),
        (rule("S -> s:A v:intransitive.sg", LINK) + rule("A -> noun.sg"), "has no head"),
        (rule("S -> s:A", 'head = "s"') + rule("A -> n:noun.sg", 'head = "n"'), "head is a phrase"),
        ('flat = ["A"]\n' + rule("S -> ja"), "flat lists A"),
        ('flat = ["S"]\n' + rule("S -> ja S"), "contains itself"),
        (rule("S -> " + "A " * 40) + rule("A -> " + "ja " * 40), "over the limit of 1,000"),
    ],
)
def test_a_faulty_grammar_is_refused_with_its_cause(write, text, cause):
    with pytest.raises(DataError, match=cause):
        generate(write("g.toml", text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("nouns = []", "key 'nouns' is unknown"),
        ('noun = [["een", "kok", "koks"]]', "Give the article"),
        ('noun = ["kok"]', "noun kok is malformed"),
        ('transitive = [["ziet", "zien"]]', "present and the past"),
        ('noun = [["de", "kok", "koks"], ["de", "kok", "kokken"]]', "'de kok' belongs to two"),
        (LEXICON, "need 2 different 'transitive' entries, and the lexicon has 0"),
    ],
)
def test_a_faulty_lexicon_is_refused_with_its_cause(write, text, cause):
    with pytest.raises(DataError, match=cause):
        generate(lexicon=write("l.toml", text))


@pytest.mark.parametrize(
    "forms",
    [
        ["belt op", "opbellen", "belde op", "opbelden"],
        ["opbelt", "opbellen", "opbelde", "opbelden"],
        ["haalt over", "halen over", "haalde over", "haalden over"],
        ["opoffert", "opofferen", "opofferde", "opofferden"],
        ["achterlaat", "achterlaten", "achterliet", "achterlieten"],
        ["aanziet", "aanzien", "aanzag", "aanzagen"],
    ],
)
def test_a_separable_verb_is_refused(write, forms):
    with pytest.raises(DataError, match=f"'{forms[1]}' looks separable"):
        load_lexicon(write("l.toml", f"transitive = [{forms}]"))


def test_a_verb_that_only_looks_separable_is_taken(write):
    verbs = ("openen", "opereren", "naderen", "instrueren", "innoveren", "aanvaarden", "uitmunten")
    rows = [[f"{verb}{n}" if n else verb for n in (1, 0, 2, 3)] for verb in verbs]
    text = f'inseparable = ["uitmunten"]\ntransitive = {rows}'
    assert len(load_lexicon(write("l.toml", text))["transitive"]) == len(verbs)


def test_a_rule_with_no_phrase_is_tested_too(write):
    text = rule(CLAUSE, LINK) + rule(CLAUSE + " en GAP(v)", LINK) + GAP
    assert [*by_depth(write("g.toml", text), 5, 0, None)] == [1, 2]


def test_another_encoding_is_refused(write):
    with pytest.raises(DataError, match="not UTF-8"):
        generate(lexicon=write("l.toml", LEXICON, "utf-16"))


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_every_bundled_rule_has_an_example(grammar):
    assert all(rule.get("example") for rule in read_toml(BUNDLED / f"{grammar}.toml")["rules"])
