"""Holding pairs out without leaking them."""

import random
from collections.abc import Sequence

from tinkuy.corpus.pairs import Pair
from tinkuy.text.tokens import words_of


def sentence_key(text: str) -> str:
    """Equal for texts that differ only in case, punctuation, spacing or the form of their apostrophes."""
    return "".join(words_of(text)) or text


def related_groups(pairs: Sequence[Pair]) -> list[list[int]]:
    """The pairs' indices, in groups linked by a shared sentence on either side or by the group column."""
    leader = list(range(len(pairs)))

    def leader_of(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    first_with: dict[tuple[int, str], int] = {}
    for index, pair in enumerate(pairs):
        for key in enumerate((sentence_key(pair.source), sentence_key(pair.target), pair.group)):
            if key[1]:
                leader[leader_of(index)] = leader_of(first_with.setdefault(key, index))
    groups: dict[int, list[int]] = {}
    for index in range(len(pairs)):
        groups.setdefault(leader_of(index), []).append(index)
    return list(groups.values())


def hold_out(pairs: Sequence[Pair], sizes: Sequence[int], seed: int) -> tuple[list[Pair], list[list[Pair]]]:
    """The rest, and a held-out set of about each size. Held-out pairs are human-made and distinct."""
    groups = related_groups(pairs)
    random.Random(seed).shuffle(groups)
    # A group far larger than a whole set is held out only when there is nothing else.
    groups.sort(key=lambda group: len(group) if len(group) > max(sizes) else 0)
    held: list[list[Pair]] = [[] for _ in sizes]
    taken: set[int] = set()
    for group in groups[:-1]:
        filling = min(range(len(sizes)), key=lambda part: len(held[part]) / sizes[part])
        if len(held[filling]) >= sizes[filling]:
            break
        if human := {sentence_key(pairs[i].source): pairs[i] for i in group if not pairs[i].machine_made}:
            held[filling] += list(human.values())[: sizes[filling]]
            taken.update(group)
    return [pair for index, pair in enumerate(pairs) if index not in taken], held
