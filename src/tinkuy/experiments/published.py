"""Other people's published scores, to set beside ours."""

from dataclasses import dataclass

from tinkuy.corpus.catalogue import packaged_table


@dataclass(frozen=True)
class Published:
    language: str  # a direction such as `es-aym`, for translation
    split: str
    metric: str
    system: str
    score: float
    source: str


def published_scores(benchmark: str) -> list[Published]:
    return [
        Published(row["language"], row["split"], row["metric"], row["system"], float(row["score"]), row["source"])
        for row in packaged_table("tinkuy.experiments", "published.tsv")
        if row["benchmark"] == benchmark
    ]
