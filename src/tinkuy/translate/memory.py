"""A sentence that people have already translated comes back as they translated it."""

from collections import Counter
from collections.abc import Iterable


class Memory:
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        # On a tie the earlier row wins.
        self._exact = {source: target for (source, target), _ in reversed(Counter(pairs).most_common())}
        self._any_case = {source.lower(): target for source, target in self._exact.items()}

    def lookup(self, text: str) -> str | None:
        return self._exact.get(text) or self._any_case.get(text.lower())
