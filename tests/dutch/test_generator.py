import hashlib
import json
import re
import subprocess
import sys
import tracemalloc
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dutch_ellipsis_cfg
from dutch_ellipsis_cfg import (
    GRAMMARS,
    MAX_DEPTH,
    MAX_SIZE,
    DataError,
    describe,
    every_tree,
    generate,
    word_order_links,
)
from dutch_ellipsis_cfg.grammar.lexicon import load_lexicon

LEXICON = load_lexicon()
NOUNS = {entry[n]: (entry["sg"], n) for entry in LEXICON["noun"] for n in ("sg", "pl")}
VERBS = {
    entry[n]: (category, n)
    for category in ("transitive", "intransitive", "auxiliary")
    for entry in LEXICON[category]
    for n in ("sg", "pl")
}


def words(sentence, spans):
    return [sentence.text[start:end].lower() for start, end in spans]


def shape(sentence):
    """The tree and the categories of its words."""
    tokens = re.findall(r"\[[\w.]+|\]|(?:de|het) [\w']+|\w+", sentence.tree)
    return tuple(
        token if token[0] in "[]" else "noun" if token in NOUNS else VERBS.get(token)
        for token in tokens
    )


def looks_uniform(counts):
    """Whether chi-squared is under its mean plus four standard deviations."""
    expected, freedom = counts.total() / len(counts), len(counts) - 1
    chi_squared = sum((count - expected) ** 2 / expected for count in counts.values())
    return chi_squared < freedom + 4 * (2 * freedom) ** 0.5


def check_spans(sentence):
    text = sentence.text
    assert re.fullmatch(r"[A-Z][\w']*(,? [\w']+)+\.", text)
    assert words(sentence, sentence.nouns) == re.findall(r"\b(?:de|het) [\w']+", text.lower())
    assert words(sentence, sentence.verbs) == [w for w in re.findall(r"\w+", text) if w in VERBS]
    lemmas = [NOUNS[noun][0] for noun in words(sentence, sentence.nouns)]
    assert len(set(lemmas)) == len(lemmas)
    assert not re.search(r"\bde [\w']+ dat\b|\bhet \w+ die\b", text.lower())
    assert re.sub(r"\[[\w.]+ |\]", "", sentence.tree) == re.sub(r"[,.]", "", text).lower()


def check_links(sentence):
    assert list(sentence.links) == sorted(set(sentence.links))
    assert set(sentence.elided) <= set(sentence.links)
    assert {verb for verb, _ in sentence.links} == set(range(len(sentence.verbs)))
    assert all(0 <= noun < len(sentence.nouns) for _, noun in sentence.links)


def check_agreement(sentence):
    """A finite verb has the number of each overt subject. An infinitive shares its auxiliary's."""
    verbs, nouns = words(sentence, sentence.verbs), words(sentence, sentence.nouns)
    for verb, form in enumerate(verbs):
        subjects = [noun for v, noun in sentence.links if v == verb]
        if verb and VERBS[verbs[verb - 1]][0] == "auxiliary":
            assert VERBS[form] == ("transitive", "pl")
            assert subjects == [noun for v, noun in sentence.links if v == verb - 1]
            continue
        for noun in (noun for noun in subjects if (verb, noun) not in sentence.gapped):
            conjoined = re.search(rf"\[NP\.pl [^\]]*\b{nouns[noun]}\b[^\]]*\]", sentence.tree)
            plural = conjoined and " en " in conjoined[0]
            assert VERBS[form][1] == ("pl" if plural else NOUNS[nouns[noun]][1])


@pytest.mark.parametrize("depth", range(2, MAX_DEPTH + 1))
@pytest.mark.parametrize("grammar", GRAMMARS)
@settings(max_examples=3, derandomize=True, deadline=None, database=None)
@given(seed=st.integers())
def test_spans_and_links_hold_at_every_depth(grammar, depth, seed):
    for sentence in generate(grammar, depth, 20, seed):
        check_spans(sentence)
        check_links(sentence)
        check_agreement(sentence)
        assert sentence.depth == depth
        if grammar != "hard":  # where word order is an independent way to the same links
            assert word_order_links(sentence) == sentence.links
            assert all(
                a != b for a, b in pairwise(re.findall(r"\b(?:en|maar|of)\b", sentence.text))
            )
            assert sentence.has_gapping == (grammar == "vp")
            assert sentence.has_subject_ellipsis == (grammar == "np")


def test_every_hard_tree_is_sound_and_elliptical():
    for sentence in [*every_tree("hard", 2), *every_tree("hard", 3)]:
        check_spans(sentence)
        check_links(sentence)
        check_agreement(sentence)
        assert sentence.has_gapping != sentence.has_subject_ellipsis


@pytest.mark.parametrize(("grammar", "table_4"), [("base", 0.187), ("vp", 0.292), ("np", 0.242)])
def test_share_of_true_pairs_is_the_papers(grammar, table_4):
    for sentences in (list(every_tree(grammar)), list(generate(grammar))):
        pairs = sum(len(s.verbs) * len(s.nouns) for s in sentences)
        assert sum(len(s.links) for s in sentences) / pairs == pytest.approx(table_4, abs=0.015)


def test_gapped_subject_gets_auxiliary_and_infinitive():
    opening = [s for s in every_tree("vp") if not s.tree.startswith("[S [DC")]
    modal = [s for s in opening if VERBS[s.text.split()[2]][0] == "auxiliary"]
    assert len(modal) == 3
    for sentence in modal:  # subject 0, auxiliary 0, object 1, infinitive 1, remnants 2 and 3
        assert sentence.elided == ((0, 2), (1, 2))
        assert {(0, 0), (1, 0)} < set(sentence.links)


@pytest.mark.parametrize("grammar", ["base", "np", "vp"])
@pytest.mark.parametrize("depth", range(2, MAX_DEPTH + 1))
def test_brackets_nest_exactly_as_deep_as_asked(grammar, depth):
    for sentence in generate(grammar, depth, 5):
        marks = re.sub(r"[^\[\]]", "", sentence.tree)
        assert max(2 * marks[:i].count("[") - i for i in range(len(marks))) == depth


@pytest.mark.parametrize(
    ("grammar", "depth", "count"),
    # 6 rules for S, times the trees of ES and DC up to the depth below, less the shallower ones
    [("vp", 2, 6 * 3), ("vp", 3, 6 * (2 - 1) * 3), ("vp", 4, 6 * (5 * 21 - 2 * 3)), ("np", 2, 54)],
)
def test_every_tree_comes_once(grammar, depth, count):
    shapes = [shape(sentence) for sentence in every_tree(grammar, depth)]
    assert len(shapes) == len(set(shapes)) == count


def test_trees_and_words_are_sampled_uniformly():
    sentences = list(generate("np", 3, 5000))
    shapes = Counter(map(shape, sentences))
    assert set(shapes) == set(map(shape, every_tree("np", 3)))
    assert looks_uniform(shapes)
    first_nouns = Counter(words(s, s.nouns)[0] for s in sentences)
    assert len(first_nouns) == len(LEXICON["noun"])
    assert looks_uniform(first_nouns)


@pytest.mark.parametrize(
    ("grammars", "digest"), [(GRAMMARS[:3], "f44bbbac52a55fd9"), (["hard"], "248e3cee946e81c6")]
)
def test_the_bytes_are_pinned(grammars, digest):
    sentences = [s for g in grammars for depth in (2, 5) for s in generate(g, depth, 50, seed=7)]
    lines = "\n".join(json.dumps(sentence.to_dict()) for sentence in sentences)
    assert hashlib.sha256(lines.encode()).hexdigest()[:16] == digest


def test_the_seed_decides_and_the_size_does_not():
    assert list(generate(size=10)) == list(islice(generate(size=MAX_SIZE), 10))
    assert not set(generate(size=100, seed=1)) & set(generate(size=100, seed=2))


def test_memory_does_not_grow():
    sentences = generate(size=4000)
    list(islice(sentences, 1000))
    tracemalloc.start()
    count = sum(1 for _ in sentences)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * count  # far less than one remembered item per sentence


def test_json_form_and_description():
    [sentence] = generate(size=1)
    record = sentence.to_dict()
    assert list(record) == ["text", "verbs", "nouns", "links", "elided", "depth", "tree"]
    assert json.loads(json.dumps(record)) == record
    first, *links, last = describe(sentence).splitlines()
    assert (first, last.strip(), len(links)) == (sentence.text, sentence.tree, len(sentence.links))
    assert sum("(elided)" in line for line in links) == len(sentence.elided)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"grammar": "gapping"}, "no grammar 'gapping'"),
        ({"depth": 1}, "no tree of depth 1"),
        ({"depth": 10**9}, "depth 1000000000 is out of range"),
        ({"size": -1}, "size -1 is out of range"),
        ({"size": MAX_SIZE + 1}, "out of range"),
        ({"lexicon": "absent.toml"}, "Cannot read absent.toml"),
    ],
)
def test_a_bad_request_is_refused_before_the_first_sentence(request_, cause):
    with pytest.raises(DataError, match=cause):
        generate(**request_)


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_the_largest_request_can_be_met(grammar):
    size = 1_000_000 if grammar == "hard" else MAX_SIZE
    for depth in range(2, MAX_DEPTH + 1):
        assert next(generate(grammar, depth, size)).depth == depth


def test_too_many_trees_are_not_listed():
    with pytest.raises(DataError, match="too many to list"):
        every_tree("np", 6)


def test_importing_loads_no_heavy_library():
    code = "import sys, dutch_ellipsis_cfg; print(*sys.modules)"
    root = Path(dutch_ellipsis_cfg.__file__).parents[1]
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()
    assert not {"torch", "numpy", "pooch", "conllu"} & set(modules)
