import re
import string

from hypothesis import given
from hypothesis import strategies as st

from course_utils.base.words import fold, normalise


def test_typings_of_one_word_fold_together_and_other_words_stay_apart():
    assert len({fold(word) for word in ["Adj Close", " adj  CLOSE.", "Ａｄｊ\u00a0Close"]}) == 1
    words = ["A+", "A-", "BRK.B", "BRKB", "côte", "cote"]
    assert len({fold(word) for word in words}) == len(words)


def test_normalising_drops_accents_however_they_are_encoded():
    assert normalise("Zoë O'Brien-Weiß") == normalise("ZOE\u0308 obrien weiss") == "zoeobrienweiss"
    assert normalise("李 明") == "李明"


@given(st.text(string.printable))
def test_plain_text_keeps_just_its_letters_and_digits(text):
    assert normalise(text) == re.sub("[^a-z0-9]", "", text.lower())
