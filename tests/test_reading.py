"""Files as people save them give the clean file's rows, or an error that says what to do."""

import contextlib
import csv
import io
import warnings

import numpy as np
import pandas as pd
import pytest

from cvxsvm._files import atomically, csv_line
from cvxsvm.tables import source
from cvxsvm.tables.dataset import Reading
from cvxsvm.tables.read import read_matching, read_training

pytestmark = pytest.mark.filterwarnings("ignore:Passed over")


def quoted(text):
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(csv.reader(text.splitlines()))
    return out.getvalue()


DIALECTS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "   "),
    "pipes": lambda text: text.replace(",", "|"),
    "padded": lambda text: text.replace(",", ", "),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "quotes": quoted,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,,\n", 9) + "\n\n",
    "title": lambda text: "Survey of May 2026\n\n" + text,
    "padded title": lambda text: "Survey,,,\n" + text,
    "Excel's hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "no header": lambda text: text.split("\n", 1)[1],
    "no last line end": str.rstrip,
}


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_training(path, Reading(**options))


def assert_same(a, b):
    assert a.features.to_numpy().tolist() == b.features.to_numpy().tolist()
    assert a.labels.tolist() == b.labels.tolist()


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dialects_and_encodings(table, dialect, encoding):
    clean = read(table)
    assert clean.features.shape == (100, 3)
    assert_same(clean, read(table, DIALECTS[dialect](table.read_text("utf-8")).encode(encoding)))


@pytest.mark.parametrize("cell", ["1 234,5", "1\u00a0234,5", "1'234.5", "1,234.5", "1.234,5"])
def test_thousands(table, cell):
    assert read(table, f"a;y\n{cell};u\n-{cell};v\n").features.a.tolist() == [1234.5, -1234.5]


def test_a_named_encoding(table):
    assert read(table, "а,б\n1,да\n2,нет\n".encode("cp1251"), encoding="cp1251").labels[1] == "нет"


def test_a_workbook_with_notes_on_another_sheet(table):
    with pd.ExcelWriter(path := table.with_suffix(".xlsx")) as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About", index=False)
        pd.read_csv(table).to_excel(book, sheet_name="Data", index=False, startrow=2)
    assert_same(read(table), read(path))
    with pytest.raises(ValueError, match=r"no sheet 'Other'.*About, Data"):
        read(path, sheet="Other")


def test_columns_are_matched_by_name_in_any_order_and_case(table):
    clean = read(table)
    pd.read_csv(table).iloc[:, ::-1].assign(extra=1).rename(columns=str.upper).to_csv(table)
    assert_same(clean, read_matching(table, Reading(), clean.schema))
    pd.read_csv(table).drop(columns="HEIGHT").to_csv(table, index=False)
    with pytest.raises(ValueError, match="needs the column Height"):
        read_matching(table, Reading(), clean.schema)


def test_a_stray_word_is_reported_with_its_line(table):
    lines = table.read_text("utf-8").splitlines()
    lines[6] = "tall,0.5,red,no"
    with pytest.raises(ValueError, match="Line 7 has 'tall' in the numeric column 'Width'"):
        read(table, "\n".join(lines))
    with pytest.warns(UserWarning, match="1 row of 100, on line 7"):
        assert read(table, missing=["tall"]).usable.sum() == 99


@pytest.mark.parametrize("gap", ["NA", "?", ""])
def test_missing_values_are_counted(table, gap):
    with pytest.warns(UserWarning, match=r"1 row of 101, on line 102.*Height \(1\)"):
        dataset = read(table, table.read_text("utf-8") + f"1,{gap},red,no\n")
    assert dataset.usable.tolist() == [True] * 100 + [False]


@pytest.mark.parametrize("name", ["id", "Patient_ID", "n"])
def test_an_id_is_pointed_out(table, name):
    pd.read_csv(table).to_csv(table, index_label=name)
    with pytest.warns(UserWarning, match=f"'{name}' looks like an ID"):
        read(table)


@pytest.mark.filterwarnings("error")
def test_a_measurement_in_whole_numbers_is_no_id(table):
    area = np.random.default_rng(0).integers(10**4, 10**5, 100)
    pd.read_csv(table).set_index(area).to_csv(table, index_label="Area")
    assert read(table).schema.features[0] == "Area"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a\n1\n2\n", "--sep"),
        ("a,y\n1,u\n2,u\n", "one value only"),
        ("a;y\n1,234;u\n2,345;v\n", "--decimal"),
        ("a,y\n1,u\n2,v\n3,u\n4,v,5\n", "Line 5 has more cells"),
        ("a,y\ninf,u\n1,v\n2,v\n3,u\n", "Line 2 has 'inf'"),
        (b"\0\1\2\3" * 50, "not text"),
        ("1 1:1\n-1 1000000000:1\n", "Line 2.*limit of 2,000,000"),
        ("1 1:1\n-1 99999999999999999999:1\n", "Line 2.*limit"),
        ("1 1:1\n-1 1:2\n1 1:x\n", "Line 3"),
    ],
)
def test_errors_name_the_cause(table, content, message):
    with pytest.raises(ValueError, match=message):
        read(table, content)


def test_a_file_past_the_limit_is_refused_unread(table):
    with table.open("wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit of 500 MB"):
        read(table)


def test_libsvm_files_of_different_widths(table):
    train = read(table, "+1 1:1 3:2 # note\n-1 2:5\n")
    assert train.features.toarray().tolist() == [[1, 0, 2], [0, 5, 0]]
    table.write_text("1 2:7\n")
    assert read_matching(table, Reading(), train.schema).features.toarray().tolist() == [[0, 7, 0]]


@pytest.mark.parametrize("kind", ["csv", "libsvm", "xlsx"])
def test_damaged_files_give_rows_or_a_value_error(table, kind):
    if kind == "xlsx":
        pd.read_csv(table).to_excel(table := table.with_suffix(".xlsx"), index=False)
    elif kind == "libsvm":
        table.write_text("1 1:0.5 3:2\n-1 2:1e-3\n" * 5)
    whole = table.read_bytes()
    schema, rng, accepted = read(table).schema, np.random.default_rng(0), 0
    pieces = [b"", *(bytes([b]) for b in b",;\t\n\r\"' :.-e0\0\xff#"), b"NA", b"1e999", b"\n\n"]
    for _ in range(150):
        content = bytearray(whole[: rng.integers(len(whole))] if rng.random() < 0.3 else whole)
        for at in rng.integers(len(content) + 1, size=rng.integers(5)):
            content[at : at + rng.integers(12)] = pieces[rng.integers(len(pieces))]
        table.write_bytes(content)
        for reader in read, lambda path: read_matching(path, Reading(), schema):
            with warnings.catch_warnings(action="ignore"):
                try:
                    dataset = reader(table)
                except ValueError as error:
                    ours = error.__cause__.__traceback__
                    while ours.tb_next:
                        ours = ours.tb_next
                    assert ours.tb_frame.f_globals["__name__"].startswith("cvxsvm"), content
                    continue
            accepted += 1
            assert dataset.features.shape == (len(dataset.labels), dataset.schema.width)
    assert accepted


def test_text_cannot_become_a_formula():
    cells = ["=1+1", "@x", "+A1", "-1", "-1-1", " =x", "a\x1b[2J", 2.5]
    assert csv_line(cells) == "'=1+1,'@x,'+A1,-1,'-1-1,' =x,a\\x1b[2J,2.5\n"


def test_a_failed_write_leaves_the_old_file(table):
    before = table.read_bytes()
    with contextlib.suppress(KeyboardInterrupt), atomically(table) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert table.read_bytes() == before
    assert list(table.parent.iterdir()) == [table]
