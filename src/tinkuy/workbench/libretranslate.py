"""LibreTranslate's protocol, so that its clients and plug-ins work with a tinkuy model."""

import html
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
import regex
from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from tinkuy.errors import TinkuyError
from tinkuy.storage.corrections import add_correction
from tinkuy.text.languages import iso_code, same_language
from tinkuy.translate.translator import Translator
from tinkuy.workbench.fields import LONGEST_REQUEST, LongText, Served, Short, Text
from tinkuy.workbench.guard import parameters
from tinkuy.workbench.shelf import Shelf

_MOST_TEXTS = 500
_LINE_BREAKS = regex.compile(r"((?<!\s)(?:\s*\n\s*|^\s+|\s+$))")
_MARKUP = regex.compile(
    r"(?is)((?:(?<!\s)\s+)?(?:<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>|<[a-z/!][^<>]*>)\s*)"
)


class Error(BaseModel):
    error: str


class Keyed(BaseModel):
    api_key: Short | None = Field(None, description="The access token, if the server has one.")


class Translate(Keyed):
    q: LongText | Annotated[list[LongText], Field(max_length=_MOST_TEXTS)]
    source: Short = Field(description='A language code, or "auto".')
    target: Short
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0, le=10)


class Detect(Keyed):
    q: LongText


class Suggest(Keyed):
    q: Text
    s: Text = Field(description="The suggested translation.")
    source: Short
    target: Short
    contributor: Short = "API"


class Detection(BaseModel):
    confidence: float
    language: str


class Translation(BaseModel):
    translatedText: str | list[str]
    alternatives: list[str] | list[list[str]] | None = None
    detectedLanguage: Detection | list[Detection] | None = None


class Language(BaseModel):
    code: str
    name: str
    targets: list[str]


def _body(model: type[BaseModel]) -> dict[str, Any]:
    content = {"schema": model.model_json_schema()}
    return {
        "requestBody": {"content": dict.fromkeys(("application/json", "application/x-www-form-urlencoded"), content)}
    }


router = APIRouter(responses={status: {"model": Error} for status in (400, 403, 413)})
Parameters = Annotated[dict[str, Any], Depends(parameters)]


@router.post("/translate", openapi_extra=_body(Translate), response_model_exclude_none=True)
def translate(shelf: Served, given: Parameters) -> Translation:
    """Translate a text, or in JSON a list of texts. Line breaks stay where they are."""
    asked = Translate.model_validate(given)
    texts = [asked.q] if isinstance(asked.q, str) else asked.q
    if sum(map(len, texts)) > LONGEST_REQUEST:
        raise TinkuyError(f"Invalid request: q has more than {LONGEST_REQUEST:,} letters. Send it in parts.")
    detected = [_detect(shelf, text, asked.target)[0] for text in texts] if asked.source == "auto" else None
    versions = []
    for text, source in zip(
        texts, [each.language for each in detected or ()] or [asked.source] * len(texts), strict=True
    ):
        if source == asked.target and source in _targets(shelf):
            versions.append([text])
        else:
            translator, (_, target) = shelf.between(source, asked.target)
            versions.append(_versions(translator, text, target, asked))

    def shaped(values: list[Any] | None) -> Any:
        return values[0] if values and isinstance(asked.q, str) else values

    return Translation(
        translatedText=shaped([each[0] for each in versions]),
        alternatives=shaped([each[1:] for each in versions] if asked.alternatives else None),
        detectedLanguage=shaped(detected),
    )


def _versions(translator: Translator, text: str, target: str, asked: Translate) -> list[str]:
    """The translation, and then its alternatives."""
    is_html = asked.format == "html"
    pieces = (_MARKUP if is_html else _LINE_BREAKS).split(text)
    lines = [html.unescape(piece) if is_html else piece for piece in pieces[::2]]
    drafts = translator.direction(target).drafts(lines, others=asked.alternatives)
    versions = []
    for rank in range(1 + max(len(draft.alternatives) for draft in drafts)):
        texts = ((draft.alternatives[rank - 1 : rank] or [draft.text])[0] for draft in drafts)
        pieces[::2] = [html.escape(each, quote=False) if is_html else each for each in texts]
        versions.append("".join(pieces))
    return versions


@router.get("/languages")
def languages(shelf: Served) -> list[Language]:
    """The languages, each with those that it can be translated into."""
    return [Language(code=code, name=language_name(code), targets=into) for code, into in _targets(shelf).items()]


@router.post("/detect", openapi_extra=_body(Detect))
def detect(shelf: Served, given: Parameters) -> list[Detection]:
    """Which of this server's languages a text is most like. It knows no others."""
    return _detect(shelf, Detect.model_validate(given).q)


@router.post("/suggest", openapi_extra=_body(Suggest))
def suggest(shelf: Served, given: Parameters) -> dict[str, bool]:
    """Store a better translation. It changes nothing until someone approves it."""
    asked = Suggest.model_validate(given)
    translator, direction = shelf.between(asked.source, asked.target)
    add_correction(translator.store, direction, asked.q, asked.s, asked.contributor, "sentence", "suggested")
    return {"success": True}


@cache
def language_name(code: str) -> str:
    import pycountry

    language = pycountry.languages.get(alpha_3=iso_code(code) or "") or pycountry.language_families.get(alpha_3=code)
    return language.name.partition(" (")[0].removesuffix(" languages") if language else code


def _targets(shelf: Shelf) -> dict[str, list[str]]:
    translators = [model.translator for model in shelf.models()]
    ways = dict.fromkeys(way for translator in translators for way in translator.directions)
    codes: Iterable[str] = (code for translator in translators for code in translator.languages)
    return {code: [target for source, target in ways if source == code] for code in codes}


def _detect(shelf: Shelf, text: str, target: str | None = None) -> list[Detection]:
    """With a `target`, only the models that know it have a say."""
    likeness: dict[str, float] = {}
    for model in shelf.models():
        if target is None or any(same_language(target, code) for code in model.translator.languages):
            for code, evidence in zip(model.translator.languages, model.evidence, strict=True):
                likeness[code] = max(evidence.likeness(text), likeness.get(code, -np.inf))
    if not likeness:
        raise TinkuyError(f"{target or 'Detection'} is not supported. /languages lists the languages of this server.")
    chances = np.exp(np.array(list(likeness.values())) - max(likeness.values()))
    ranked = sorted(zip(100 * chances / chances.sum(), likeness, strict=True), reverse=True)
    return [Detection(confidence=round(chance, 1), language=code) for chance, code in ranked]
