import numpy as np

from tinkuy.engine import Candidates
from tinkuy.translate.mbr import MbrPool


def test_mbr_prefers_what_engines_agree_on_to_any_favourite():
    lists = [["qqqq rrrr", "hatun wasipi kani"], ["hatun wasi kani"], ["zzzz yyyy", "hatun wasipi kanki"]]
    by_engine = [[Candidates(texts, -0.1 * np.arange(len(texts)), None)] for texts in lists]
    (choice,) = MbrPool(by_engine).choose(1.0)
    assert choice.text in ("hatun wasipi kani", "hatun wasi kani")


def test_an_engine_with_more_votes_outweighs_two_that_agree():
    by_engine = [[Candidates([text], np.zeros(1), None)] for text in ("hatun wasi", "hatun wasi", "qqqq rrrr")]
    chosen = [MbrPool(by_engine, votes).choose(1.0)[0].text for votes in ((), (1, 1, 3))]
    assert chosen == ["hatun wasi", "qqqq rrrr"]
