"""Tables that could be misread, with their rows written between slashes."""

import pytest

import ellipsis_bench as eb
from ellipsis_bench.inputs.layouts import read_layout
from ellipsis_bench.inputs.reading import Reading, read_table
from ellipsis_bench.tasks.own.experiment import read_experiment


def rows_of(text):
    header, *rows = (line.split(",") for line in text.split(" / "))
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ("item,sentence,region / 1,Bo did.,4 / 1,Bo ran.,5", ["Bo did.", "Bo ran."]),
        (
            "sentence,region / it needs washed,Midland / I might could,South",
            ["it needs washed", "I might could"],
        ),
        ("item,region,sentence / 1,1,Bo did. / 1,2,Bo did.", ["Bo did."] * 2),
        ("item,region,sentence,phrase / 1,1,Bo did.,Bo / 1,2,Bo did.,did.", ["Bo did."]),
        ("item,region,text,word / 1,1,Bo,1 / 1,2,did.,2", ["Bo did."]),
        (
            "item,e,region,text / 1,a,2,Bo / 1,a,3,did. / 1,b,1,So / 1,b,2,Bo / 1,b,3,ran.",
            ["Bo did.", "So Bo ran."],
        ),
        (
            "r1,Region 2 (critical),r3,r4a,r4b,r1 time / Bo,fed,3,cats,too.,301",
            ["Bo fed 3 cats too."],
        ),
        ("r1,r2,r3 / Bo did,NA,too. / Bo did,-,too.", ["Bo did too."] * 2),
        ("sentence,r1,r2 / Bo did.,3,4", ["Bo did."]),
        (
            "sentence,context / Bo did.,no prior antecedent given / Bo ran.,neutral",
            ["Bo did.", "Bo ran."],
        ),
        (
            "sentence,Context sentence / Bo did.,Ann ran and / Bo ran.,none",
            ["Ann ran and Bo did.", "Bo ran."],
        ),
    ],
)
def test_the_texts_that_are_scored(table, texts):
    table = read_table(rows_of(table), ["sentence", "region", "r1"])
    assert ["".join(p.pieces) for p in read_layout(table, Reading()).passages] == texts


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (
            "item,e,region,sentence / 1,a,1,Bo did. / 1,a,2,Bo did. / 1,b,1,Bo ran.",
            "region's own words",
        ),
        ("item,e,region,word / 1,a,1,Bo / 1,a,2,did / 1,a,2,so.", "Give each region one row"),
        (
            "item,e,r1,r2,critical / 1,a,Ann ran,and Bo,did. / 1,b,Ann ran,and Bo,ran.",
            "only a part",
        ),
        ("item,e,r1,r3 / 1,a,Bo,did. / 1,b,Bo,ran.", "only a part"),
        ("item,e,r1,r2,r3 / 1,a,Bo,did,too. / ,b,,ran,", "row 2, has no first region"),
        (
            "item,e,context,sentence / 1,a,Ann ran.,Bo did. / ,b,,Bo ran.",
            "context on only some rows",
        ),
        (
            "group,e,sentence / A,a,Bo did. / A,a,Al did. / A,b,Bo ran. / A,b,Al ran.",
            "--group-column",
        ),
        (
            "who,item,e,x,y / P1,1,a,Bo,did. / P1,1,b,Bo,ran. / P2,1,a,Bo,did. / P2,1,b,Bo,ran.",
            "--regions",
        ),
    ],
)
def test_an_experiment_that_is_ambiguous_is_refused(table, cause):
    with pytest.raises(eb.BenchError, match=cause):
        read_experiment(rows_of(table), Reading(factors="e"))


def test_a_context_can_be_named_or_turned_off():
    table = read_table(rows_of("sentence,context,lead / Bo did.,Ann ran.,so"))
    for name, context in {None: "Ann ran.", "none": "", "lead": "so"}.items():
        assert read_layout(table, Reading(context_column=name)).passages[0].context == context
