import pytest

from ellie_dataset import corrected_ellie, quintuplets, released_ellie, stored_outputs
from ellipsis_metrics import stem_match, verb_retrieval
from ellipsis_metrics.retrieval import first_match


@pytest.mark.parametrize(
    ("text", "lemma", "found"),
    [
        (" to dig a hole", "dig", True),
        (" he Dug it", "dig", True),
        (" writing", "write", True),
        (" write", "wrote", True),
        (" shook", "shake", True),
        (" works out daily", "work out", True),
        (" works daily", "work out", False),
        (" be a performer", "perform", False),
        (" because", "use", False),
        ("##use", "use", False),
        ("", "use", False),
    ],
)
def test_any_form_counts_as_a_whole_word(text, lemma, found):
    assert verb_retrieval([[text]], [lemma]) == {"accuracy": found}


def test_rank_of_the_first_match():
    assert first_match(["do", "fed", "feed"], "feed") == 2


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ([], [], "at least one"),
        ([["a"]], [], "0 references"),
        (["fed"], ["feed"], "list"),
        ([["a"]], [""], "empty"),
    ],
)
def test_bad_input_is_named(predictions, references, message):
    with pytest.raises(ValueError, match=message):
        verb_retrieval(predictions, references)


def test_the_matcher_knows_the_form_that_each_bundled_sentence_uses():
    assert [
        item.verb for item in quintuplets() if not first_match([item.sentence], item.verb)
    ] == []


def test_the_authors_stored_answers_by_lemma(data_dir):
    verbs = [item.verb for item in corrected_ellie(data_dir)]
    gpt2 = list(zip(released_ellie(data_dir), stored_outputs("GPT", data_dir), strict=True))
    answers = {
        335: [[output.answer] for output in stored_outputs("BERT", data_dir)],
        85: [[output.answer.removeprefix(item.prompt)] for item, output in gpt2],
        107: [[text.removeprefix(item.prompt) for text in output.samples] for item, output in gpt2],
    }
    for hits, predictions in answers.items():
        assert verb_retrieval(predictions, verbs)["accuracy"] * 575 == pytest.approx(hits)
    assert all(first_match([item.sentence], item.verb) for item in corrected_ellie(data_dir))


def test_the_authors_rule_gives_their_stored_verdicts(data_dir):
    objects = 0
    for item, gpt2, bert in zip(
        released_ellie(data_dir),
        stored_outputs("GPT", data_dir),
        stored_outputs("BERT", data_dir),
        strict=True,
    ):
        assert stem_match.filled_verb_matches(bert.answer, item.verb) == bert.verb_retrieved
        found = stem_match.generated_verb_matches(item.sentence, gpt2.answer, item.verb)
        assert found == gpt2.verb_retrieved
        objects += bool(item.object) and stem_match.generated_object_matches(
            gpt2.answer, item.object
        )
    assert objects == 94
