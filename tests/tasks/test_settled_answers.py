from hypothesis import given, settings
from hypothesis import strategies as st

import ellipsis_bench as eb
from ellie_dataset import antecedents
from ellipsis_bench.tasks.choices import chat, yes_no

PIECES = [*"AB. \n:*?", "Ann", "Bo", "not", "The answer is", "5", "Yes", "No"]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@settings(max_examples=600)
@given(texts, texts, st.booleans())
def test_nothing_that_follows_a_settled_answer_changes_it(answer, more, in_a_sentence):
    if chat.is_settled(answer):
        short, long = (
            chat.picked(t, ["Ann", "Bo"], in_a_sentence) for t in (answer, answer + more)
        )
        assert short == long
    if yes_no.is_settled(answer):
        assert yes_no.margin(answer, "Yes") == yes_no.margin(answer + more, "Yes")


def test_a_reply_stops_once_it_suffices():
    lm = eb.load_model("HuggingFaceTB/SmolLM2-135M-Instruct")
    questions = [f"{item.passage} {item.question}" for item in antecedents()[:2]]
    whole = lm.chat(questions, max_new_tokens=6)
    short = lm.chat_until(lambda text: " " in text, questions, max_new_tokens=6)
    for answer, start in zip(whole, short, strict=True):
        assert answer.startswith(start)
        assert len(start.split()) == 2 < len(answer.split())


def test_a_dutch_answer_that_denies_an_option_picks_none():
    assert chat.picked("Niet A.", ["de", "het"], False, chat.DUTCH) is None
    assert chat.picked("B. niet", ["wel", "niet"], False, chat.DUTCH) == "niet"
    assert chat.picked("A want dat klopt.", ["de", "het"], False, chat.DUTCH) == "de"
