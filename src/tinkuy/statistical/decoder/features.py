"""The features of the log-linear model: their names, their weights before tuning, and their values.

To add one, declare it with `_feature`, anywhere in the list. Then add its value in `add_option_features`, or in
`add_context_features` if it is declared `contextual`. Search, tuning and saving all follow from that.
"""

from typing import NamedTuple

import numpy as np

from tinkuy.kernels import step
from tinkuy.statistical.decoder.input import FREE, LEARNED, Batch, first_learned_unit
from tinkuy.statistical.decoder.model import DecoderModel
from tinkuy.statistical.language_model import advance, first_state
from tinkuy.statistical.phrases import table
from tinkuy.statistical.trie import ABSENT, ROOT, child
from tinkuy.statistical.word_model import INVENTED, NEW, NO_LETTERS, WordModel, cache_gain, look_up, with_letter
from tinkuy.text.subwords import END, OTHER, START

SPACE = ord(" ")


class Feature(NamedTuple):
    name: str  # the key of its weight in a saved model, so it must never change
    default_weight: float
    contextual: bool  # whether its value depends on the hypothesis that an option extends
    tuned: bool  # False for a rule that no gain in score may buy off
    weight_if_missing: float  # A model that is older than a feature was tuned as if its weight were zero.


FEATURES: list[Feature] = []


def _feature(
    name: str, default_weight: float, contextual: bool = False, tuned: bool = True, weight_if_missing: float = 0.0
) -> int:
    """Declare a feature, and return its index in every vector of weights or values."""
    FEATURES.append(Feature(name, default_weight, contextual, tuned, weight_if_missing))
    return len(FEATURES) - 1


# Scores from the phrase table. The first four are negative log probabilities.
TARGET_GIVEN_SOURCE = _feature("target given source", -0.6)
SOURCE_GIVEN_TARGET = _feature("source given target", -0.33)
LEXICAL_TARGET_GIVEN_SOURCE = _feature("lexical target given source", -0.45)
LEXICAL_SOURCE_GIVEN_TARGET = _feature("lexical source given target", -0.32)
RARITY = _feature("rarity", 0.0)
SOURCE_FREQUENCY = _feature("source frequency", 0.0)
# Source words that are copied untranslated.
COPY = _feature("copy", -1.6)
COPIED_LETTERS = _feature("copied letters", 0.35)
COPIED_NAME = _feature("copied name", 2.0)
COPIED_UNKNOWN = _feature("copied unknown", 0.7)
COPY_RATE = _feature("copy rate", 0.8)
# The phrase penalty, and the word penalty in three units of length.
PHRASES = _feature("phrases", 0.0)
WORDS = _feature("words", 1.4)
LETTERS = _feature("letters", 0.4)
PIECES = _feature("pieces", 1.1)
# Source pieces that are dropped.
DROPPED_PIECES = _feature("dropped pieces", -2.7)
DROPPED_LETTERS = _feature("dropped letters", -0.55)
DROPPED_TRANSLATION_PROBABILITY = _feature("dropped clarity", -7.0)
DROPPED_CONTENT = _feature("dropped content", -10.0, tuned=False)
# Phrases from sentences that speakers have confirmed since training. They have the table's scores too.
LEARNED_BONUS = _feature("learned bonus", 1.0, tuned=False, weight_if_missing=1.0)
# How a phrase pair lines up with word boundaries.
WHOLE_WORDS = _feature("whole words", 0.2)
BOUNDARY_MISMATCH = _feature("boundary mismatch", -0.25)
# The language model's log probability, and distance-based reordering.
LANGUAGE_MODEL = _feature("language model", 0.5, contextual=True)
DISTORTION = _feature("distortion", -0.4, contextual=True)
JUMPS = _feature("jumps", -0.5, contextual=True)
# The model of whole words. Some languages really double words, so only a repeat that the text never has is a stutter.
WORD_MODEL = _feature("word model", 0.15, contextual=True)
NEW_WORDS = _feature("new words", -0.3, contextual=True)
INVENTED_WORDS = _feature("invented words", -8.0, contextual=True, tuned=False)
PAUSES = _feature("pauses", 0.0, contextual=True)
REPEATS = _feature("repeats", -1.0, contextual=True)
STUTTERS = _feature("stutters", -8.0, contextual=True, tuned=False)
JOINED_NUMBERS = _feature("joined numbers", -30.0, contextual=True, tuned=False)

FEATURE_COUNT = len(FEATURES)
CONTEXT_FEATURES = tuple(index for index, feature in enumerate(FEATURES) if feature.contextual)
TUNED_FEATURES = [index for index, feature in enumerate(FEATURES) if feature.tuned]

# A hypothesis's state is a row of integers: all that the context features need to know about its phrases so far.
# Hypotheses recombine only if their whole rows are equal.
STATE_SIZE = 7
LM_STATE, SOURCE_END = 0, 1  # the n-gram history of pieces, and where the last source phrase ended
# The last word may still get more pieces. It is scored as the word that it seems to be, and again if it changes.
OPEN_WORD = 2  # the hash of its letters
WORD_BEFORE, HISTORY_BEFORE = 3, 4  # the word before it, and the word model's state there
WORD_AFTER, HISTORY_AFTER = 5, 6  # the same after it, or ABSENT if it was scored as a longer word
_COPIED_WORD = 1  # as OPEN_WORD: it has its final score, and a suffix makes a further, unknown word
_NUMBER = END  # as WORD_AFTER
_UNKNOWN_LOG_PROBABILITY = -9.0


# A system that writes whole words starts from these instead. Both sets are rounded from weights tuned on dev sets.
_WHOLE_WORD_WEIGHTS = {
    TARGET_GIVEN_SOURCE: -0.2, SOURCE_GIVEN_TARGET: -0.37, LEXICAL_TARGET_GIVEN_SOURCE: -0.3,
    LEXICAL_SOURCE_GIVEN_TARGET: -0.2, RARITY: 0.2, SOURCE_FREQUENCY: -0.1, COPY: 0.5, COPIED_LETTERS: -0.5,
    COPIED_NAME: 2.5, COPY_RATE: 0.5, PHRASES: 0.75, WORDS: 0.85, LETTERS: 0.23, PIECES: 0.3, DROPPED_PIECES: -1.5,
    DROPPED_LETTERS: -0.7, DROPPED_TRANSLATION_PROBABILITY: -3.7, LANGUAGE_MODEL: 0.25, DISTORTION: -0.35, JUMPS: -0.9,
    WORD_MODEL: 0.55, NEW_WORDS: -0.5, PAUSES: -0.7,
}  # fmt: skip


def default_weights(whole_words: bool = False) -> np.ndarray:
    others = _WHOLE_WORD_WEIGHTS if whole_words else {}
    return np.array([others.get(index, feature.default_weight) for index, feature in enumerate(FEATURES)])


@step
def add_option_features(
    model: DecoderModel, batch: Batch, positions: np.ndarray, option: np.record, values: np.ndarray
) -> None:
    """Add to `values` the features that depend only on the translation option and the source sentence."""
    source = positions[option.start]
    if option.copied != ABSENT and batch.roles[option.copied] == LEARNED:
        _add_learned_features(batch, option.copied, values)
    elif option.copied != ABSENT:
        copy = batch.copy_features[option.copied]
        values[COPY] += copy.copies
        values[COPIED_LETTERS] += copy.letters
        values[COPIED_NAME] += copy.is_name
        values[COPIED_UNKNOWN] += copy.is_unknown
        values[COPY_RATE] += copy.log_copy_rate
        values[WORDS] += 1
        values[LETTERS] += batch.copy_texts.starts[option.copied + 1] - batch.copy_texts.starts[option.copied]
    elif option.row != ABSENT:
        costs = model.table.costs[option.row]
        values[TARGET_GIVEN_SOURCE] += table.COST_STEP * costs[table.TARGET_GIVEN_SOURCE]
        values[SOURCE_GIVEN_TARGET] += table.COST_STEP * costs[table.SOURCE_GIVEN_TARGET]
        values[LEXICAL_TARGET_GIVEN_SOURCE] += table.COST_STEP * costs[table.LEXICAL_TARGET_GIVEN_SOURCE]
        values[LEXICAL_SOURCE_GIVEN_TARGET] += table.COST_STEP * costs[table.LEXICAL_SOURCE_GIVEN_TARGET]
        values[RARITY] += table.COST_STEP * costs[table.RARITY]
        values[SOURCE_FREQUENCY] += table.COST_STEP * costs[table.SOURCE_FREQUENCY]
        texts = model.target_texts
        first, end = model.table.target_starts[option.row], model.table.target_starts[option.row + 1]
        for at in range(first, end):
            piece = model.table.target_pieces[at]
            starts_word = texts.values[texts.starts[piece]] == SPACE
            letters = texts.starts[piece + 1] - texts.starts[piece]
            values[WORDS] += starts_word
            values[LETTERS] += letters - 1 if starts_word else letters
            if at == first and starts_word != source.starts_word:
                values[BOUNDARY_MISMATCH] += 1
        values[PHRASES] += 1
        values[PIECES] += end - first
        if source.starts_word and positions[option.end].starts_word:
            values[WHOLE_WORDS] += 1
    else:
        values[DROPPED_PIECES] += 1
        values[DROPPED_CONTENT] += source.is_stem
        values[DROPPED_LETTERS] += model.source_letters[source.piece]
        values[DROPPED_TRANSLATION_PROBABILITY] += model.best_translation_probability[source.piece]


@step
def _add_learned_features(batch: Batch, unit: int, values: np.ndarray) -> None:
    phrase = batch.learned.values[unit - first_learned_unit(batch)]
    values[TARGET_GIVEN_SOURCE] += phrase.target_given_source
    values[SOURCE_GIVEN_TARGET] += phrase.source_given_target
    values[LEXICAL_TARGET_GIVEN_SOURCE] += phrase.lexical_target_given_source
    values[LEXICAL_SOURCE_GIVEN_TARGET] += phrase.lexical_source_given_target
    values[RARITY] += 4 / (1 + phrase.confirmations)
    values[SOURCE_FREQUENCY] += np.log1p(phrase.confirmations) + phrase.target_given_source
    values[LEARNED_BONUS] += phrase.bonus
    words = batch.copy_hashes.starts[unit + 1] - batch.copy_hashes.starts[unit]
    values[PHRASES] += 1
    values[WHOLE_WORDS] += 1
    values[WORDS] += words
    values[PIECES] += batch.copy_pieces.starts[unit + 1] - batch.copy_pieces.starts[unit]
    values[LETTERS] += batch.copy_texts.starts[unit + 1] - batch.copy_texts.starts[unit] - (words - 1)


@step
def set_initial_state(model: DecoderModel, state: np.ndarray) -> None:
    """Write the state of the empty hypothesis."""
    state[LM_STATE] = first_state(model.language_model)
    state[SOURCE_END] = 0
    state[OPEN_WORD] = NO_LETTERS
    state[WORD_BEFORE] = state[WORD_AFTER] = START
    state[HISTORY_BEFORE] = state[HISTORY_AFTER] = first_state(model.words.language_model)


@step
def add_context_features(
    model: DecoderModel,
    batch: Batch,
    option: np.record,
    ends_sentence: bool,
    state: np.ndarray,
    next_state: np.ndarray,
    values: np.ndarray,
) -> None:
    """Add to `values` the contextual features of an option that follows `state`, and write the state after it."""
    log_probability, next_state[LM_STATE] = _score_lm(model, batch, option, state[LM_STATE])
    if ends_sentence:
        end_log_probability, _ = advance(model.language_model, next_state[LM_STATE], END)
        log_probability += end_log_probability
    values[LANGUAGE_MODEL] += log_probability

    distance, jumped = _distortion(state[SOURCE_END], option.start)
    values[DISTORTION] += distance
    values[JUMPS] += jumped
    next_state[SOURCE_END] = option.end

    for column in range(OPEN_WORD, STATE_SIZE):
        next_state[column] = state[column]
    if model.weights[WORD_MODEL]:
        _add_word_features(model, batch, option, ends_sentence, next_state, values)


@step
def _add_word_features(
    model: DecoderModel, batch: Batch, option: np.record, ends_sentence: bool, state: np.ndarray, values: np.ndarray
) -> None:
    """Write the option's letters after those of `state`, which is updated in place."""
    words, texts = model.words, model.target_texts
    if option.copied != ABSENT:
        is_number = batch.is_number[option.copied]
        if is_number and state[WORD_AFTER] == _NUMBER:  # `1 tableta 500 mg` must not become `1 500 mg`.
            values[JOINED_NUMBERS] += 1
        _close_word(words, state, values, True)
        for at in range(batch.copy_hashes.starts[option.copied], batch.copy_hashes.starts[option.copied + 1]):
            word_hash = batch.copy_hashes.values[at]
            word = OTHER if word_hash == NO_LETTERS else look_up(words, word_hash)[0]
            state[HISTORY_AFTER] = _score_word(words, NEW if word == INVENTED else word, state, 1.0, values)
            values[NEW_WORDS] -= word in (NEW, INVENTED)  # Copying has features of its own.
            state[WORD_AFTER] = _NUMBER if is_number else word
            _close_word(words, state, values, True)
        state[OPEN_WORD] = _COPIED_WORD if batch.roles[option.copied] == FREE else NO_LETTERS
    elif option.row != ABSENT:
        first, end = model.table.target_starts[option.row], model.table.target_starts[option.row + 1]
        for at in range(first, end):
            piece = model.table.target_pieces[at]
            starts_word = texts.values[texts.starts[piece]] == SPACE
            if starts_word:
                _close_word(words, state, values, at == first)
            elif at == first and state[OPEN_WORD] > _COPIED_WORD:
                _score_word(words, _seeming_word(words, state[OPEN_WORD])[0], state, -1.0, values)
            for letter in range(texts.starts[piece] + starts_word, texts.starts[piece + 1]):
                state[OPEN_WORD] = with_letter(state[OPEN_WORD], texts.values[letter])
                state[WORD_AFTER] = ABSENT
        if state[OPEN_WORD] != NO_LETTERS:  # A piece may be a bare space.
            word, is_whole = _seeming_word(words, state[OPEN_WORD])
            state[HISTORY_AFTER] = _score_word(words, word, state, 1.0, values)
            state[WORD_AFTER] = word if is_whole else ABSENT
    if ends_sentence:
        _close_word(words, state, values, True)
        values[WORD_MODEL] += advance(words.language_model, state[HISTORY_BEFORE], END)[0]


@step
def _seeming_word(words: WordModel, word_hash: int) -> tuple[int, bool]:
    """The word that these letters spell, or else the commonest that they start; and whether it is the first."""
    word, completion = look_up(words, word_hash)
    if word != words.unlisted or completion == word:
        return word, True
    return completion, False


@step
def _close_word(words: WordModel, state: np.ndarray, values: np.ndarray, was_scored: bool) -> None:
    """End the open word, and give it its final score."""
    if state[WORD_AFTER] == ABSENT:
        word, completion = look_up(words, state[OPEN_WORD])
        if was_scored:
            _score_word(words, completion, state, -1.0, values)
        state[HISTORY_AFTER] = _score_word(words, word, state, 1.0, values)
        state[WORD_AFTER] = word
    state[OPEN_WORD] = NO_LETTERS
    state[HISTORY_BEFORE] = state[HISTORY_AFTER]
    if not INVENTED < state[WORD_AFTER] < words.first_word:  # A comma does not hide a stutter.
        state[WORD_BEFORE] = state[WORD_AFTER]


@step
def _score_word(words: WordModel, word: int, state: np.ndarray, sign: float, values: np.ndarray) -> int:
    """Add the features of a word in the open word's place, or take them back. Return the word model's next state."""
    if word in (NEW, INVENTED):
        values[WORD_MODEL] += sign * _UNKNOWN_LOG_PROBABILITY
        values[NEW_WORDS if word == NEW else INVENTED_WORDS] += sign
        return ROOT
    if word < words.first_word:
        values[PAUSES] += sign * (word != OTHER)
    elif word == state[WORD_BEFORE]:
        is_attested = child(words.language_model.children, 1 + word, word) != ABSENT
        values[REPEATS if is_attested and words.unlisted == NEW else STUTTERS] += sign
    log_probability, history = advance(words.language_model, state[HISTORY_BEFORE], word)
    values[WORD_MODEL] += sign * log_probability
    if words.cache_share:  # The pieces' model knows nothing of the cache either, so it gains as much.
        gain = cache_gain(words, state[WORD_BEFORE], word, log_probability)
        values[WORD_MODEL] += sign * gain
        values[LANGUAGE_MODEL] += sign * gain
    return history


# The two estimates below only guide pruning. A context feature that they leave out is still scored exactly.


@step
def estimate_without_context(model: DecoderModel, batch: Batch, option: np.record) -> float:
    """An option's weighted language model score with no history, for ranking options and for future costs."""
    log_probability, _ = _score_lm(model, batch, option, ROOT)
    return (model.weights[LANGUAGE_MODEL] + model.weights[WORD_MODEL]) * log_probability


@step
def estimate_jump(model: DecoderModel, source_end: int, start: int) -> float:
    """The weighted reordering score of going on at `start` after a source phrase that ended at `source_end`."""
    distance, jumped = _distortion(source_end, start)
    return model.weights[DISTORTION] * distance + model.weights[JUMPS] * jumped


@step
def _distortion(source_end: int, start: int) -> tuple[int, bool]:
    return abs(start - source_end), start != source_end


@step
def _score_lm(model: DecoderModel, batch: Batch, option: np.record, lm_state: int) -> tuple[float, int]:
    """The log probability of the option's target pieces after `lm_state`, and the language model's next state."""
    if option.copied != ABSENT:
        pieces, starts = batch.copy_pieces
        first, end = starts[option.copied], starts[option.copied + 1]
    elif option.row != ABSENT:
        pieces = model.table.target_pieces
        first, end = model.table.target_starts[option.row], model.table.target_starts[option.row + 1]
    else:
        return 0.0, lm_state
    total = 0.0
    for at in range(first, end):
        log_probability, lm_state = advance(model.language_model, lm_state, pieces[at])
        total += log_probability
    return total, lm_state
