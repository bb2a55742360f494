from itertools import combinations, pairwise

import pytest

from dutch_ellipsis_cfg import DataError, describe, load_treebank

# Written for these tests. Columns: id, form, upos, head, deprel, enhanced, misc.
SENTENCES = {
    "gapping": """
        1 Anna PROPN 4 nsubj 4:nsubj _
        2 wil AUX 4 aux 4:aux _
        3 Piet PROPN 4 obj 4:obj _
        4 zien VERB 0 root 0:root _
        5 en CCONJ 6 cc 7.1:cc _
        5.1 wil AUX _ _ 7.1:aux CopiedFrom=2
        6 Bo PROPN 4 conj 7.1:nsubj _
        7 Kees PROPN 6 orphan 7.1:obj SpaceAfter=No
        7.1 zien VERB _ _ 4:conj:en CopiedFrom=4
        8 . PUNCT 4 punct 4:punct _""",
    "subject": """
        1 Zij PRON 2 nsubj 2:nsubj|5:nsubj|7:nsubj:xsubj _
        2 lacht VERB 0 root 0:root _
        3 en CCONJ 5 cc 5:cc _
        4 heeft AUX 5 aux 5:aux _
        5 besloten VERB 2 conj 2:conj:en _
        6 te ADP 7 mark 7:mark _
        7 blijven VERB 5 xcomp 5:xcomp _""",
    "relative": """
        1 Mijn PRON 3 nmod:poss 3:nmod:poss _
        2 oude ADJ 3 amod 3:amod _
        3 buur NOUN 10 nsubj 8:nsubj|10:nsubj _
        4 uit ADP 5 case 5:case _
        5 Den PROPN 3 nmod 3:nmod:uit _
        6 Haag PROPN 5 flat 5:flat _
        7 die PRON 8 nsubj 3:ref _
        8 zingt VERB 3 acl:relcl 3:acl:relcl _
        9 is AUX 10 cop 10:cop _
        10 ziek ADJ 0 root 0:root _""",
    "verbless": """
        1-2 Goedemorgen _ _ _ _ _
        1 Goede ADJ 2 amod 2:amod _
        2 morgen NOUN 0 root 0:root _""",
}


def conllu(names=tuple(SENTENCES), header="# sent_id = {}.p.1.s.1", enhanced=True):
    lines = []
    for name in names:
        lines.append(header.format(name))
        for row in SENTENCES[name].strip().splitlines():
            i, form, upos, head, deprel, deps, misc = row.split()
            columns = [i, form, "_", upos, "_", "_", head, deprel, deps if enhanced else "_", misc]
            lines.append("\t".join(columns))
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture
def tiny(write):
    splits = load_treebank(files=[write("tiny.conllu", conllu(), "utf-8-sig")])
    assert [len(split) for split in splits.values()] == [1, 1, 1]
    return {sentence.document: sentence for split in splits.values() for sentence in split}


def test_a_gapped_subject_gets_auxiliary_and_infinitive(tiny):
    assert describe(tiny["gapping"]).splitlines() == [
        "Anna wil Piet zien en Bo Kees.",
        "  wil -> Anna",
        "  wil -> Bo (elided)",
        "  zien -> Anna",
        "  zien -> Bo (elided)",
    ]
    assert (tiny["gapping"].has_gapping, tiny["gapping"].has_subject_ellipsis) == (True, False)


def test_a_shared_subject_is_elided_for_every_verb_of_the_later_conjunct(tiny):
    sentence = tiny["subject"]
    assert sentence.links == ((0, 0), (1, 0), (2, 0), (3, 0))
    assert sentence.elided == sentence.links[1:]
    assert (sentence.has_gapping, sentence.has_subject_ellipsis) == (False, True)


def test_noun_phrases_are_cut_like_generated_ones(tiny):
    sentence = tiny["relative"]
    assert [sentence.text[a:b] for a, b in sentence.nouns] == ["Mijn oude buur", "Den Haag"]
    assert [sentence.text[a:b] for a, b in sentence.verbs] == ["zingt", "is"]
    assert (sentence.links, sentence.elided) == (((0, 0), (1, 0)), ())


@pytest.mark.parametrize("header", ["# newdoc id = {}", "# newdoc", "# a comment"])
def test_other_document_marks_and_repeated_sentences(write, header):
    splits = load_treebank(files=write("a.conllu", conllu([*SENTENCES] * 2, header)))
    assert [len(split) for split in splits.values()] == [1, 1, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (conllu(enhanced=False), "no enhanced dependencies"),
        ("", "no enhanced dependencies"),
        ("Dit is gewone tekst.\n", "not valid CoNLL-U"),
        ("1\tkort\n", "not valid CoNLL-U"),
        (conllu(header="# newdoc id = one"), "too few for three splits"),
    ],
    ids=["basic", "empty", "prose", "short", "one document"],
)
def test_an_unusable_file_is_refused_with_its_cause(write, text, cause):
    with pytest.raises(DataError, match=cause):
        load_treebank(files=[write("a.conllu", text)])


@pytest.fixture(scope="module")
def treebank(ud_folder):
    return load_treebank(ud_folder)


def test_pinned_splits_share_no_document_and_all_have_ellipsis(treebank):
    assert list(treebank) == ["train", "validation", "test"]
    total = sum(map(len, treebank.values()))
    shares = [len(split) / total for split in treebank.values()]
    assert shares == pytest.approx([0.8, 0.1, 0.1], abs=0.01)
    documents = [{sentence.document for sentence in split} for split in treebank.values()]
    assert not any(a & b for a, b in combinations(documents, 2))
    for kind in ("has_gapping", "has_subject_ellipsis"):
        counts = [sum(getattr(s, kind) for s in split) for split in treebank.values()]
        assert [n / sum(counts) for n in counts] == pytest.approx([0.8, 0.1, 0.1], abs=0.04)


def test_pinned_sentences_have_their_own_text_and_sound_spans(treebank, ud_folder):
    files = [path.read_text(encoding="utf-8") for path in (ud_folder / "ud").glob("*.conllu")]
    texts = {line[9:] for file in files for line in file.splitlines() if line[:9] == "# text = "}
    for sentence in (sentence for split in treebank.values() for sentence in split):
        assert sentence.text in texts
        spans = sorted(sentence.verbs + sentence.nouns)
        assert all(a[0] < a[1] <= b[0] < b[1] <= len(sentence.text) for a, b in pairwise(spans))
        assert set(sentence.elided) <= set(sentence.links)
        assert {verb for verb, _ in sentence.links} == set(range(len(sentence.verbs)))
        assert all(noun < len(sentence.nouns) for _, noun in sentence.links)
