import json
import subprocess
import sys
import zipfile

import datasets
import openpyxl
import pandas as pd
import pytest

from ellipsis_bench import BenchError
from ellipsis_bench.inputs.reading import Reading, read_table
from ellipsis_bench.inputs.table import SENTENCE

SENTENCES = ["Zoë fed the cat, and Bo didn’t.", "Ann; then Bo."]
ROWS = [{"id": number, "sentence": text} for number, text in enumerate(SENTENCES, 1)]
FIRST, SECOND = SENTENCES
CSV = f'id,sentence\n1,"{FIRST}"\n2,{SECOND}\n'
TSV = f"id\tsentence\n1\t{FIRST}\n2\t{SECOND}\n"


def sentences(data, **options):
    table = read_table(data, reading=Reading(**options))
    return table.values(table.find(SENTENCE))


def written(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CSV),
        ("bom.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("windows.csv", CSV.encode("cp1252")),
        ("unicode.txt", TSV.encode("utf-16")),
        ("semicolons.csv", f'sep=;\nID;Sentence;;\n1;{FIRST};;\n;;;\n2;"{SECOND}";;\n'),
        (
            "title.csv",
            "Sentence\nStimuli, version 2\n\n"
            + CSV.replace("id,sentence", " ID , SENTENCE ")
            + "\n\n",
        ),
        ("joined.csv", CSV.replace("2,", "id,sentence\n2,")),
        (
            "spaces.tsv",
            TSV.replace("fed ", "fed\xa0 ").replace("ë", "e\u0308").replace(".\n", ". \n"),
        ),
        ("r.csv", f'"","sentence"\n"1","{FIRST}"\n"2","{SECOND}"\n'),
        ("r.tsv", TSV.removeprefix("id\t")),
        ("r.txt", f'"id" "sentence"\n"1" 1 "{FIRST}"\n"2" 2 "{SECOND}"\n'),
        ("one-column.csv", f'sentence\n"{FIRST}"\n{SECOND}\n'),
        ("spaced.csv", CSV.replace("id,", "id, ").replace("1,", "1, ").replace("2,", "2, ")),
        ("typed.csv", f"sentence\n{FIRST}\n{SECOND}\n"),
        ("lines.txt", f"{FIRST}\r\n\r\n{SECOND}"),
        ("rows.jsonl", "\n\n".join(map(json.dumps, ROWS))),
        ("rows.json", json.dumps(ROWS, indent=2)),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert sentences(written(tmp_path, name, content)) == SENTENCES


def test_a_line_of_running_text_is_never_taken_for_a_header(tmp_path):
    lines = ["Ann wrote a word.", "Bo wrote a word, sentence, and song.", "Text", "He did too."]
    assert sentences(written(tmp_path, "lines.txt", "\n".join(lines))) == lines


def test_a_workbook_with_a_title_and_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for row in (["My stimuli"], [], [None, "ID", "Sentence"], *([None, *r.values()] for r in ROWS)):
        (book["Items"] if "Items" in book else book.create_sheet("Items")).append(row)
    book.save(path := tmp_path / "items.xlsx")
    assert sentences(path) == SENTENCES
    book.copy_worksheet(book["Items"])
    book.save(path)
    with pytest.raises(BenchError, match=r"Items, Items Copy\. Name one with --sheet"):
        read_table(path)
    assert sentences(path, sheet="items") == SENTENCES


@pytest.mark.parametrize("make", [list, pd.DataFrame, datasets.Dataset.from_list])
def test_python_objects(make):
    assert sentences(make(ROWS)) == sentences(SENTENCES) == SENTENCES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV.replace('"', ""), "row 2, has more cells than the header"),
        ("a.csv", CSV.replace('."', "."), "row 2 has a stray quotation mark"),
        ("a.csv", f"id,sentence,notes\n1,{FIRST}\n", "row 2, has a comma that seems"),
        ("a.csv", f"sentence,\n{FIRST}\n", "row 2, has a comma that seems"),
        ("a.txt", TSV.replace("sentence", "zin"), "no header"),
        ("a.csv", CSV + "3,\n", "row 4, has no sentence"),
        ("a.csv", CSV.replace("id", "Sentence"), "2 columns named 'sentence'"),
        ("a.csv", CSV.replace("sentence", "zin"), "--column"),
        ("a.csv", "id,sentence\n", "no rows"),
        ("a.txt", "", "no rows"),
        ("a.jsonl", '{"sentence": "Bo did."}\n{"sentence"\n', "row 2, is not JSON"),
        ("a.xlsx", b"PK\x03\x04 cut short", "as xlsx"),
        ("a.xls", b"\xd0\xcf\x11\xe0\x00\x00", "not text"),
    ],
)
def test_an_ambiguous_or_faulty_file_is_named(tmp_path, name, content, message):
    with pytest.raises(BenchError, match=message):
        sentences(written(tmp_path, name, content))


SAVED = {
    "cp1254": ["Ayşe kitabı okudu ve Çağla dergiyi.", "Kütüphanede dergiyi Burak ödünç aldı."],
    "cp1250": ["Paweł czytał książkę, a Małgorzata gazetę.", "Żona też."],
    "cp1251": ["Анна кормила кошку, а Борис собаку."],
    "mac-roman": ["Zoë fed the cat, and Bo didn’t.", "René a mangé une crêpe, et Hélène aussi."],
    "gb18030": ["张三吃了苹果，李四也吃了。"],
}


@pytest.mark.parametrize(("encoding", "texts"), SAVED.items())
def test_a_guessed_encoding_is_named_with_a_word(tmp_path, caplog, encoding, texts):
    path = written(tmp_path, "a.csv", "\n".join(["sentence", *texts]).encode(encoding))
    assert sentences(path) == texts
    [note] = caplog.messages
    assert all(part in note for part in (encoding, texts[0].split()[0], "--encoding"))


def test_an_accent_far_down_a_file_is_read_and_utf8_needs_no_note(tmp_path, caplog):
    texts = [*["Ann fed the cat."] * 20_000, FIRST]
    assert sentences(written(tmp_path, "a.txt", "\n".join(texts))) == texts
    assert not caplog.messages


@pytest.mark.parametrize("texts", [["Zoë did."], *SAVED.values()])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_stray_byte_in_utf8_is_refused_by_row(tmp_path, texts, encoding):
    content = "\n".join(texts).encode(encoding) + b"\nBo didn\x92t.\n"
    with pytest.raises(BenchError, match=rf"row {len(texts) + 1}, .*0x92.*--encoding"):
        sentences(written(tmp_path, "a.txt", content))


def test_a_named_encoding_is_used_strictly(tmp_path, caplog):
    path = written(tmp_path, "a.txt", "Ayşe de.".encode("cp857"))
    assert sentences(path, encoding="cp857") == ["Ayşe de."]
    assert sentences(written(tmp_path, "b.csv", CSV.encode("utf-8-sig")), encoding="utf-8")
    assert not caplog.messages
    for encoding, message in (("utf-8", "row 1, .*0x9f"), ("turkish", "no encoding 'turkish'")):
        with pytest.raises(BenchError, match=message):
            sentences(path, encoding=encoding)


@pytest.mark.parametrize("suffix", ["csv", "txt"])
def test_a_sentence_marked_as_odd_is_kept(tmp_path, suffix):
    path = written(tmp_path, f"a.{suffix}", "sentence,note\n# Bo ate the fog.,\nBo did.,fine\n")
    assert sentences(path) == ["# Bo ate the fog.", "Bo did."]


@pytest.mark.parametrize(
    "content",
    ["zin,source\nAnn did.,speech\nBo did.,text\nCy did.,speech\n", "Ann did.\nText\nBo did.\n"],
)
def test_rows_of_data_are_not_taken_for_a_title(tmp_path, content):
    with pytest.raises(BenchError, match=r"row \d, looks like the header, but row [12]"):
        sentences(written(tmp_path, "a.csv", content))


def test_a_record_is_never_taken_for_a_header():
    assert sentences(["Bo did.", "sentence"]) == ["Bo did.", "sentence"]
    with pytest.raises(BenchError, match="no header"):
        sentences([{"zin": "Ann did.", "source": "text"}, {"zin": "Bo did.", "source": "speech"}])


@pytest.mark.parametrize("suffix", ["json", "txt", "csv"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_as_pandas_writes_it(tmp_path, suffix, indent):
    path, frame = tmp_path / f"a.{suffix}", pd.DataFrame(ROWS)
    for orient in ("columns", "index", "records", "split", "table"):
        frame.to_json(path, orient=orient, indent=indent)
        assert sentences(path) == SENTENCES
    frame.to_json(path, orient="records", lines=True)
    assert sentences(path) == SENTENCES
    path.write_text(json.dumps(frame.to_dict("list"), indent=indent))
    assert sentences(path) == sentences(frame.to_dict("list")) == SENTENCES
    frame.to_json(path, orient="values", indent=indent)
    with pytest.raises(BenchError, match="row 1, must be a sentence or a dict"):
        sentences(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rtf", "{\\rtf1\\ansi\nBo did.\\par\n}", "markup"),
        ("a.txt", "{\\rtf1\\ansi\nBo did.\\par\n}", "markup"),
        ("a.txt", "<!DOCTYPE html>\n<p>Bo did.", "markup"),
        ("a.xml", "<items>\n<s>Bo did.</s>\n</items>\n", "markup"),
        ("a.pdf", "%PDF-1.4\n(Bo did.) Tj", "not text"),
        ("a.tex", "\\ex Bo did.\n", "no header"),
        ("a.yaml", "- sentence: Bo did.\n", "no header"),
        ("a.txt", '[\n {"sentence": "Bo did."},\n', "not JSON"),
        ("a.jsonl", '{"id": 1, "sentence": ["Bo", "did"]}\n' * 2, "row 1, has a list or a dict"),
        ("a.json", '{"id": [1], "sentence": ["Ann did.", "Bo did."]}', "same length"),
    ],
)
def test_markup_is_never_scored(tmp_path, name, content, message):
    with pytest.raises(BenchError, match=message):
        sentences(written(tmp_path, name, content))


@pytest.mark.parametrize("line", ["[[Ann] did] too.", "[1] Bo did.", "{Ann/Bo} did.", "<Bo> did."])
def test_a_linguists_brackets_are_not_markup(tmp_path, line):
    assert sentences(written(tmp_path, "a.txt", line)) == [line]


def test_a_class_label_of_minus_one_is_no_label():
    rows = datasets.Dataset.from_dict({"sentence": ["A.", "B.", "C."], "label": [0, -1, None]})
    table = read_table(rows.cast_column("label", datasets.ClassLabel(names=["good", "bad"])))
    assert [cells[1] for _, cells in table.rows] == ["good", "", ""]


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_json_keeps_the_order_of_more_than_ten_rows(tmp_path, orient):
    texts = [f"Bo did {n}." for n in range(12)]
    pd.DataFrame({"sentence": texts}).to_json(tmp_path / "a.json", orient=orient)
    assert sentences(tmp_path / "a.json") == texts


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"Ann did,\nand Bo too."\n"Cy said ""no""."', ["Ann did, and Bo too.", 'Cy said "no".']),
        ('"Yes," said Ann.\n"No."', ['"Yes," said Ann.', '"No."']),
        (
            "Bo wrote a word, text, and song.\nI did.",
            ["Bo wrote a word, text, and song.", "I did."],
        ),
    ],
)
def test_one_column_from_a_spreadsheet_or_typed(tmp_path, content, expected):
    assert sentences(written(tmp_path, "a.csv", f"sentence\n{content}\n")) == expected


def test_a_workbooks_cells_and_row_numbers_are_those_on_the_screen(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], ["id", "sentence"], ["007", "NA"], [], [1, "None"], [1.5, "null"], [0, None]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    rows = [(3, ["007", "NA"]), (5, ["1", "None"]), (6, ["1.5", "null"]), (7, ["0", ""])]
    assert read_table(tmp_path / "a.xlsx").rows == rows


def test_a_word_file_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.docx", "w") as file:
        file.writestr("[Content_Types].xml", "<Types/>")
        file.writestr("word/document.xml", "<p>Bo did.</p>")
    with pytest.raises(BenchError, match="as xlsx"):
        read_table(path)


def test_text_files_do_not_import_pandas(tmp_path):
    paths = [written(tmp_path, "a.csv", CSV), written(tmp_path, "a.txt", FIRST)]
    script = (
        "import sys; from ellipsis_bench.inputs.reading import read_table;"
        "[read_table(path) for path in sys.argv[1:]]; sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *paths], check=True)
