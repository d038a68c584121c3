"""The spellings that an item of a vocabulary checklist stands for."""

import re
from unicodedata import normalize

_GLOSS = re.compile(r"\(.*?\)|\[.*?\]|【.*?】")
_MARKS = re.compile(r"[-*!?.+_\s¡¿。]")

# "mignon/ne" gives a word and an ending, where "soda/pop" gives two words. Each pattern ends a "word/ending".
_ENDINGS = (
    r"/-\w+",  # marked as an ending
    r"\w\w/[a-zà-ž\u0370-\u05ff]",  # one letter of an alphabet: vert/e, bonito/a
    r"\w{3}/[aeo]s",  # plurals: todo/as
    r"([lnst])/\1es?",  # French doubles a consonant: mignon/ne, gros/se
    r"(?:x/(?:ss?|c)|f/v|[cs]/(?:c?h|qu)|g/u|u/e?ll|r/(?:èr|e?u?s|t?ric)|n/in|t/èt)es?",  # roux/sse, sec/he
    r"й/(?:ая|яя|ое|ее|ые|ие)",  # Russian adjectives  # noqa: RUF001
)
_ENDING = re.compile("|".join(f"(?:{pattern})$" for pattern in _ENDINGS))


def spelling(word: str) -> str:
    """A word without its case, its gloss in brackets, its spaces and the marks that join compounds."""
    return _MARKS.sub("", _without_gloss(word))


def item_spellings(item: str) -> set[str]:
    """The `spelling` of each word that an item offers: two for "soda/pop", and one for "mignon/ne"."""
    first, *rest = (part.strip(" *") for part in re.split("[/、]", _without_gloss(item)))
    words = [first]
    for part in rest:
        if not _ENDING.search(f"{words[-1]}/{part}"):
            words.append(part)
    return set(map(spelling, words)) - {""}


def _without_gloss(text: str) -> str:
    """NFKC turns full-width brackets, slashes and letters into plain ones."""
    return _GLOSS.sub("", normalize("NFKC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
