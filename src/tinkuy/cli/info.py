"""Show a model's languages, data, terms and scores."""

import argparse
from typing import Any

from tinkuy.cli.common import add_json_option, print_json
from tinkuy.cli.terminal import printable
from tinkuy.progress import warn


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="the folder that training wrote")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from tinkuy.storage.folder import info
    from tinkuy.storage.store import Store

    manifest = info(arguments.model)
    if arguments.json:
        print_json(manifest)
        return
    hidden = {"files", "directions", "removed_since_scoring", "taken_back"}
    if "terms_of_use" in manifest and not manifest.get("terms"):
        hidden.add("terms")  # The data states its own terms, so "not stated" would mislead.
    for name, value in manifest.items():
        if name in hidden or value == []:
            continue
        label = name.replace("_", " ")
        for line in _lines(value):
            _print(f"{label:<12} {line}")
            label = ""
    for verdict in manifest.get("directions", ()):
        score = verdict["scores"]["metrics"]["chrF++"]
        _print(
            f"\n{verdict['source']} to {verdict['target']}: chrF++ {score['value']:.1f} "
            f"[{score['low']:.1f}, {score['high']:.1f}] on {verdict['sentences']} held-out pairs"
        )
        _print(f"  {verdict['good_for']}")
    if removed := manifest.get("removed_since_scoring"):
        print(
            f"\nThe scores were measured before {removed:,} pairs or terms were taken back and the model was rebuilt."
        )
    if "taken_back" in manifest:
        print("\nThis model holds work that was taken back, and cannot be used until it is rebuilt or trained again.")
    if (store := Store.beside(arguments.model)).is_missing():
        warn(store.describe_missing())
    if any(name.rpartition("/")[2] == "pairs.json" for name in manifest["files"]):  # An NLI model may hold one.
        print("\nThis model contains its corpus. Share it only with people who may have that text.")


def _print(text: str) -> None:
    """Print text from a manifest, which is untrusted."""
    for line in text.split("\n"):
        print(printable(line, replacement=" "))


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict) and "stages" in value:  # A network's record is too long for one line.
        return [f"{name}: {line}" for name, inner in value.items() if inner for line in _lines(inner)]
    if isinstance(value, dict):
        return [", ".join(f"{name} {' '.join(_lines(inner))}" for name, inner in value.items())]
    if isinstance(value, list):
        lines = [line for inner in value for line in _lines(inner)]
        return lines if any(isinstance(inner, dict) for inner in value) else [", ".join(lines)]
    return ["not stated" if value is None else str(value)]
