import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tinkuy.text.letters import normalise
from tinkuy.text.sentences import MOST_WORDS, framed, short_parts, split_sentences
from tinkuy.text.subwords import Subwords
from tinkuy.text.tokens import Kind, join, tokenise

WORDS = ["ñe'ẽ", "m+k+", "+k+", "ọ̀", "ka³ni²", "kʷa", "hag̃ua", "'ik+", "ki:sa", "tyiᶜ", "می‌خواهم", "ta3ni2", "ŕa’í"]
seeded = settings(derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize("word", WORDS)
def test_a_word_keeps_all_its_letters(word):
    assert [(token.text, token.kind) for token in tokenise(normalise(word))] == [(word, Kind.WORD)]


@pytest.mark.parametrize("literal", ["1.234,50", "12%", "$30", "10:45", "https://a.org/x?y=1", "ana@b.org", "@ana_1"])
def test_numbers_and_addresses_are_one_token(literal):
    assert [token.text for token in tokenise(f"({literal}).") if token.kind == Kind.LITERAL] == [literal]


def test_normalising_is_nfc_and_not_nfkc():
    assert normalise(unicodedata.normalize("NFD", " ñe'ẽ\u00a0 kʷ\ufeff³ ")) == "ñe'ẽ kʷ³"


@seeded
@given(st.text())
def test_no_character_is_lost(text):
    text = normalise(text)
    assert "".join(split_sentences(text)) == text
    frame = framed(tokenise(text))
    rejoined = join([*frame.opening, *(token.text for token in frame.tokens), *frame.closing])
    assert "".join(rejoined.split()) == "".join(text.split())


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(["{}", "{},", "¿{}?", '"{}"', "({})", "{}.", "«{}»"])))
)
def test_ordinary_text_survives_the_round_trip(parts):
    text = " ".join(form.format(word) for word, form in parts)
    assert join(token.text for token in tokenise(text)) == text


@seeded
@given(st.lists(st.sampled_from(WORDS), min_size=1), st.integers(5, 200))
def test_subwords_spell_their_words(words, size):
    subwords = Subwords.learn(dict.fromkeys(WORDS, 2), size)
    assert "".join(subwords.pieces[piece] for piece in subwords.split(words).values) == " " + " ".join(words)


def test_sentences_end_at_stops_but_not_at_abbreviations():
    line = "Vino el Sr. Paz con J. Luna. ¿Pagó 3.5 soles? Sí."
    assert split_sentences(line) == ["Vino el Sr. Paz con J. Luna. ", "¿Pagó 3.5 soles? ", "Sí."]


def test_a_long_sentence_is_cut_after_a_comma():
    parts = list(short_parts(tokenise("a " * 80 + ", " + "b " * 300)))
    assert parts[0][-1].text == ","
    assert sum(map(len, parts)) == 381
    assert max(map(len, parts)) <= MOST_WORDS
