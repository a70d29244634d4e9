"""Which pairs teach the model, which tune it, and which score it."""

from dataclasses import dataclass

from tinkuy.corpus.pairs import Corpus, Pair
from tinkuy.corpus.splits import hold_out, related_groups, sentence_key
from tinkuy.errors import TinkuyError

_FEWEST_PAIRS, _FEWEST_DEV_PAIRS = 20, 4
_MOST_HELD_OUT, _MOST_TUNED_ON = 500, 1500


@dataclass
class Partition:
    training: list[Pair]
    tuning: list[Pair]
    scoring: list[Pair]

    def flipped(self) -> "Partition":
        return Partition(*([pair.flipped() for pair in part] for part in (self.training, self.tuning, self.scoring)))


def partition(corpus: Corpus, dev: Corpus | None, seed: int) -> Partition:
    """With a dev set, pairs that share a sentence with it are set aside from the corpus."""
    if dev:
        keys = {sentence_key(text) for pair in dev.pairs for text in pair[:2]}
        in_dev = "also in the dev set"
        corpus.set_aside_where(lambda pair: in_dev if any(sentence_key(text) in keys for text in pair[:2]) else None)
    if (distinct := len({pair[:2] for pair in corpus.pairs})) < _FEWEST_PAIRS:
        raise TinkuyError(
            f"Only {distinct} different pairs can be used ({len(corpus.set_aside)} rows were set aside), which is too "
            "few to train on and score. Bring at least 50; a few thousand give useful drafts."
        )
    if dev:
        return Partition(corpus.pairs, *_split_dev(dev.pairs))
    size = min(distinct // 10, _MOST_HELD_OUT)
    training, (tuning, scoring) = hold_out(corpus.pairs, [size, size], seed)
    if not scoring or len(training) < _FEWEST_PAIRS / 2:
        raise TinkuyError(
            "No pairs can be held out to score on: they are machine-made, or share their sentences or their group "
            "with nearly all the others. Give human translations with --dev, or group by a finer column."
        )
    return Partition(training, tuning, scoring)


def _split_dev(pairs: list[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Neighbouring dev lines often paraphrase each other, so the part to score on is the last quarter."""
    groups = related_groups(pairs)
    if len(groups) < _FEWEST_DEV_PAIRS:
        raise TinkuyError(
            f"The dev set has only {len(groups)} different pairs. Give a few hundred, or leave out --dev."
        )
    cut = len(groups) * 3 // 4
    tuning, scoring = ([pairs[index] for group in part for index in group] for part in (groups[:cut], groups[cut:]))
    return tuning[:: len(tuning) // _MOST_TUNED_ON + 1], scoring
