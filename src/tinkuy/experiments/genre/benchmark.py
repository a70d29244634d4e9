"""Genre as weak supervision (Müller-Eberstein, van der Goot and Plank 2021), on eleven treebanks."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tinkuy.corpus.conllu import Sentence
from tinkuy.errors import TinkuyError, argument, require_extra, require_torch
from tinkuy.experiments.genre.attachment import Arc, Tree, attachment_counts, gold_tree, las, uas
from tinkuy.experiments.genre.results import GenreBenchmark, Parsing, Purity
from tinkuy.experiments.genre.treebanks import GUM, MIXED, PARSED, SINGLE, Treebank
from tinkuy.files.paths import AnyPath
from tinkuy.metrics.bootstrap import estimate, paired_p_value, resampled_scores
from tinkuy.progress import Progress, as_job, quiet
from tinkuy.sampling import check_seed
from tinkuy.selection.genres import METHODS, Embedder, Texts, best_first
from tinkuy.selection.methods import USUAL_ENCODER, embedder

_SAMPLE = 100
_SIZING = ("bootstrap", "gmm", "lda")  # `nearest` only ranks, so it keeps as many as these do on average.
_WHOLE = "whole pool"

Selection = tuple[int, ...]  # sorted indices into the pool
Parser = Callable[[Sentence], Tree]


class Target(NamedTuple):
    name: str
    genre: str
    sample: Texts
    rest: list[Sentence]


def genre(
    base: AnyPath = USUAL_ENCODER, epochs: int = 3, seed: int = 0, download: bool = False, progress: Progress = quiet
) -> GenreBenchmark:
    """Select for each single-genre treebank in turn. The two treebanks that are parsed are never in the pool."""
    if epochs < 0:
        raise TinkuyError(f"{argument('epochs')} must be 0 or more, not {epochs}.")
    check_seed(seed)
    require_extra("parsing", "sklearn", "ufal")
    require_torch()
    from tinkuy.neural.encoders.sentence_embeddings import local_copy
    from tinkuy.neural.hub import name_of

    started = time.process_time()
    treebanks = {name: Treebank.fetched(name, download, progress) for name in (*MIXED, *SINGLE, *PARSED)}
    embed = embedder(base if download else local_copy(base), progress)
    result = GenreBenchmark(
        name_of(base), epochs, {name: each.credits.for_manifest() for name, each in treebanks.items()}
    )
    sources = {
        name: Texts([each.text for each in treebanks[name].sentences], treebanks[name].genres, embed, seed)
        for name in (*MIXED, *SINGLE)
    }

    sentences = [sentence for name in sources for sentence in treebanks[name].sentences]
    parser_for = cache(lambda selection: _trained([sentences[at] for at in selection], epochs, seed, progress))
    for name in as_job("Treebanks", (*SINGLE, *PARSED)):
        progress(f"Selecting for {name}")
        target, pool = _target(treebanks[name], embed, seed), [other for other in sources if other != name]
        selections = _selections([sources[other] for other in pool], target, result.notes)
        result.purity += _purities([treebanks[other] for other in pool], target, selections)
        if epochs and name in PARSED:
            result.parsing += _parsing(sentences, target, selections, parser_for, seed)
    result.cpu_seconds = time.process_time() - started
    return result


def _target(treebank: Treebank, embed: Embedder, seed: int) -> Target:
    """Draw a sample of the treebank. The rest is for scoring, without sentences that repeat one in the sample."""
    drawn = np.random.default_rng(seed).permutation(len(treebank.sentences))[:_SAMPLE]
    sample = [treebank.sentences[at].text for at in drawn]
    rest = [sentence for sentence in treebank.sentences if sentence.text not in sample]
    (its_genre,) = treebank.genres
    return Target(treebank.name, its_genre, Texts(sample, embed=embed), rest)


def _selections(pool: Sequence[Texts], target: Target, notes: list[str]) -> dict[str, Selection]:
    from tinkuy.selection.self_training import Unlearnable

    def selection(method: str, top: int | None = None) -> Selection:
        return tuple(sorted(best_first(METHODS[method].score(pool, target.genre, target.sample), top)))

    selections = {"labels": selection("labels")}
    for method in _SIZING:
        try:
            selections[method] = selection(method)
        except Unlearnable:
            notes.append(f"Without {target.name}, bootstrapping has no source to learn {target.genre} from")
    sizes = [len(selections[method]) for method in _SIZING if method in selections]
    whole = tuple(range(sum(len(source.texts) for source in pool)))
    return selections | {"nearest": selection("nearest", sum(sizes) // len(sizes)), _WHOLE: whole}


def _purities(pool: Sequence[Treebank], target: Target, selections: dict[str, Selection]) -> list[Purity]:
    def percent(answers: np.ndarray) -> float | None:
        known = answers[~np.isnan(answers)]
        return 100 * float(known.mean()) if len(known) else None

    is_genre = np.array([answer for treebank in pool for answer in treebank.is_genre(target.genre)], float)
    in_gum = np.array([treebank.name == GUM for treebank in pool for _ in treebank.sentences])
    purities = []
    for method, selection in selections.items():
        chosen = np.isin(range(len(is_genre)), selection)
        from_gum = is_genre[chosen & in_gum]
        gum = len(from_gum), percent(from_gum), percent(chosen[in_gum & (is_genre == 1)])
        purities.append(Purity(target.name, target.genre, method, len(selection), percent(is_genre[chosen]), *gum))
    return purities


def _trained(sentences: Sequence[Sentence], epochs: int, seed: int, progress: Progress) -> Parser:
    from tinkuy.experiments.genre.parser import DelexicalisedParser

    progress(f"Training a parser on {len(sentences):,} sentences")
    # UDPipe has no seed of its own, so the order of the sentences stands in for one.
    shuffled = [sentences[at] for at in np.random.default_rng(seed).permutation(len(sentences))]
    return DelexicalisedParser(shuffled, epochs).parse


def _parsing(
    pool: Sequence[Sentence],
    target: Target,
    selections: dict[str, Selection],
    parser_for: Callable[[Selection], Parser],
    seed: int,
) -> list[Parsing]:
    gold, shuffled = list(map(gold_tree, target.rest)), np.random.default_rng(seed).permutation(len(pool)).tolist()

    def counts_of(parse: Parser) -> np.ndarray:
        return attachment_counts(list(map(parse, target.rest)), gold)

    def run(training: str, selection: Selection, counts: np.ndarray, p: float | None = None) -> Parsing:
        size = len(selection), sum(len(pool[at].words) for at in selection)
        return Parsing(target.name, len(gold), training, *size, estimate(counts, las), estimate(counts, uas), p)

    runs = []
    for method, selection in selections.items():
        counts = counts_of(parser_for(selection))
        if method == _WHOLE:
            runs.append(run(method, selection, counts))
            continue
        drawn = tuple(sorted(shuffled[: len(selection)]))
        by_chance = counts_of(parser_for(drawn))
        p = paired_p_value(resampled_scores(counts, las), resampled_scores(by_chance, las))
        runs += [run(method, selection, counts, p), run("  as many at random", drawn, by_chance)]
    return [*runs, run("nothing: each word to the next", (), counts_of(_right_branching))]


def _right_branching(sentence: Sentence) -> Tree:
    """The baseline that attaches each word to the next."""
    return [*(Arc(head, "dep") for head in range(2, len(sentence.words) + 1)), Arc(0, "root")]
