import json

import datasets
import openpyxl
import pandas as pd
import pytest

from ellie_dataset import DataError
from ellie_dataset.tables import SENTENCE, read_table

SENTENCES = ["Zoë fed the cat, and Bo didn’t.", "Ann; then Bo."]
ROWS = [{"id": number, "sentence": text} for number, text in enumerate(SENTENCES, 1)]
FIRST, SECOND = SENTENCES
CSV = f'id,sentence\n1,"{FIRST}"\n2,{SECOND}\n'
TSV = f"id\tsentence\n1\t{FIRST}\n2\t{SECOND}\n"


def sentences(data, **options):
    table = read_table(data, **options)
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
    with pytest.raises(DataError, match=r"Items, Items Copy\. Name one with --sheet"):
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
    with pytest.raises(DataError, match=message):
        sentences(written(tmp_path, name, content))
