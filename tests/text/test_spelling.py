import unicodedata

import pytest

from tinkuy import TinkuyError
from tinkuy.corpus.spelling_tables import read_spelling


def nfc(text):
    return unicodedata.normalize("NFC", text)


def table(tmp_path, text):
    (path := tmp_path / "rules.csv").write_text(text, "utf-8")
    return read_spelling(path, ("es", "x"))


@pytest.mark.parametrize(
    ("name", "written", "learned"),
    [
        ("nahuatl-classical", "kwawitl", "cuahuitl"),
        ("nahuatl-classical", "siwatl", "cihuatl"),
        ("nahuatl-classical", "kitsakwa", "quitzacua"),
        ("nahuatl-classical", "chikawak", "chicahuac"),
        ("nahuatl-classical", "tlajtoli", "tlahtoli"),
        ("nahuatl-classical", "nosiwaw", "nocihuauh"),
        ("bribri-constenla", "ka\u0320\u0301", "káx"),
        ("bribri-constenla", "e\u0320na\u0320", "ẽnã"),
        ("bribri-constenla", "ke\u0308\u0300", "kèq"),
        ("bribri-jara", "ka\u0303\u0301", "káx"),
        ("bribri-jara", "ẽnã", "ẽnã"),
        ("bribri-jara", "wo\u0308\u0301", "wóq"),
    ],
)
def test_shipped_tables_go_both_ways(name, written, learned):
    spelling = read_spelling(name, ("es", "x"))[1]
    assert spelling.learned(nfc(written)) == learned
    assert spelling.written(learned) == nfc(written)


def test_a_table_finds_its_language_on_either_side():
    source, target = read_spelling("bribri-jara", ("bzd", "es"))
    assert source.rules and not target.rules


def test_rules_that_merge_or_delete_are_not_reversed(tmp_path):
    spelling = table(tmp_path, "From;To\nb;v\nw;v\nh;\nk;q\n")[1]
    assert spelling.learned("bwhka") == "vvqa"
    assert spelling.written("vvqa") == "vvka"


def test_a_rule_leaves_accented_letters_alone_but_sees_them_as_context(tmp_path):
    spelling = table(tmp_path, "from,to,after,before\ni,y,#,\nk,qu,,i\n")[1]
    assert [spelling.learned(word) for word in ("iki", "íkí", "ka")] == ["yqui", "íquí", "ka"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to\nk,c\n,x\n", "row 3: a rule changes letters"),
        ("from,to\nk,c\nk,q\n", "row 3: an earlier rule"),
        ("from,to,reverse\nk,c,maybe\n", "row 2: `reverse` is 'maybe'"),
        ("old,new\nk,c\n", "needs columns headed"),
    ],
)
def test_a_bad_rule_is_named_by_row(tmp_path, text, message):
    with pytest.raises(TinkuyError, match=message):
        table(tmp_path, text)
