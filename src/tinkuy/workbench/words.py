"""The wording in English and Spanish, which the pages and the spreadsheets share."""

import json
from functools import cache
from pathlib import Path

STATIC = Path(__file__).with_name("static")
WORDINGS = ("en", "es")


@cache
def words(wording: str) -> dict[str, str]:
    return dict(json.loads((STATIC / f"words.{wording}.json").read_bytes()))


def every_wording(key: str) -> list[str]:
    return [words(wording)[key] for wording in WORDINGS if key in words(wording)]
