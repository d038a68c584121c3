"""Child-directed speech in CHAT transcripts, and in tables of utterances."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.tallies import POOLED, gather_pairs
from wampimuk.datasets.tables.cells import Cells, decode, key
from wampimuk.datasets.tables.columns import pick_columns
from wampimuk.datasets.tables.headers import Hints

# These go before the parser sees a line, since they would hide the marks of fillers and omitted words from it.
_DELIVERY = re.compile(
    r"↫[^↫\s]*↫"  # a repeated segment
    r"|[⌈⌉⌊⌋][2-9]?|\((?:\d+:)?\d*\.+\d*\)|(?<!\S)#\S*"  # overlaps and pauses
    r"|[^\s<]+@fp\b"  # a filled pause, in the older notation
    r"|[°§\u204e\u2047\u2190-\u22ff\u2580-\u26ff\u2900-\u297f\x01\x02]"  # voice, pitch, tempo and underlining
    r"|(?<![\u0386-\u03a9])\u03ab|\u1f29(?![\u0370-\u03ff\u1f00-\u1fff])"  # yawns and laughs, unless in Greek words
)
_BREAKS = re.compile(r"[\s?!;\u2026\u3001\u3002\uff01\uff0c\uff1f\u060c\u061f\u0964]|\.{2,}|,(?!\d)")
_JOINERS = "-_+.,\u00b7\u05be\u05f4\u0f0b\u200c\u200d"  # part of a word only inside it
_APOSTROPHES = "'\u2019\u05f3"
_UTTERANCES = ("gloss", "utterance", "sentence")


def read_chat(root: Path, files: Iterable[tuple[str, bytes]], encoding: str) -> Counts:
    """Words said by everyone but the target child, with each of the `files` in a folder or zip as a situation."""
    spoken = {
        posixpath.normpath(name[:-4]): _words(str(root / name), decode(data, encoding, str(root / name)))
        for name, data in files
    }
    # Names leave out the folders that all share, so a zip and its unpacked folder give the same situations.
    shared = len(common := posixpath.commonpath([posixpath.dirname(name) for name in spoken])) + bool(common)
    tally = {(word, name[shared:]): count for name, words in spoken.items() for word, count in words.items()}
    if not tally:
        raise InputError("the transcripts hold no speech by anyone but the target child")
    return gather_pairs(tally)


def _words(source: str, text: str) -> Counter[str]:
    import pylangacq

    text = _DELIVERY.sub("", unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n")))
    try:
        # The strict parser refuses notation that CHILDES's own older transcripts use.
        chat = pylangacq.CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise InputError(f"{source} is not a CHAT transcript: {error}") from error
    utterances = [utterance for utterance in chat.utterances() if utterance.participant]
    if not utterances and "@Begin" not in text:
        raise InputError(f"{source} is not a CHAT transcript: it has no lines such as '*MOT: more juice ?'")
    children = {"CHI"} | {person.code for person in chat.participants() if person.role == "Target_Child"}
    tokens = (token.word for said in utterances if said.participant not in children for token in said.tokens or ())
    return Counter(word for token in tokens for word in _spoken(token))


@lru_cache(2**16)
def _spoken(text: str) -> list[str]:
    """The words in `text`: letters, their combining marks and digits, with what joins them. "o:h!" is "oh"."""
    words = []
    for piece in _BREAKS.split(re.sub(r"[@$]\S*|[\u02c8\u02cc]", "", re.sub("\u2018(.*)\u2019", r"\1", text))):
        kept = (each for each in piece if unicodedata.category(each)[0] in "LMN" or each in _JOINERS + _APOSTROPHES)
        words.append("".join(kept).strip(_JOINERS))
    return [word for word in words if any(map(str.isalnum, word)) and word not in ("0", "xx", "yy")]


def read_utterances(grid: Cells, hints: Hints, notes: list[str]) -> Counts | None:
    """The speech in a table such as childes-db's, as from transcripts, or None if the table is of another kind."""
    words, places, _ = hints.names()
    known = {*_UTTERANCES, "stem"}.intersection([key(hints.word)]) if hints.word else set(_UTTERANCES)
    listing = set(map(key, words)) - known  # a list of words may gloss each, or quote a sentence for it
    names = next((keys for row in grid.top() if (known | listing) & (keys := set(map(key, row)))), set())
    spoken = names & {"speakerrole", "speakercode", "speaker", "transcriptid"}
    placed = names.intersection(map(key, places)) and "gloss" not in names
    if not (names & known and (spoken or placed)) or names & listing or hints.layout == "wide":
        return None
    wanted = {"speech": words if hints.word else _UTTERANCES, "count": [hints.count or "count"]}
    wanted["place"] = places if hints.situation else (*places, "transcript_id")
    wanted["who"] = ["speaker_role", "speaker_code", "speaker"]
    found = pick_columns(grid, wanted, ["count", "who", *["place"] * (not hints.situation)], skipped := list[str]())
    rows = pd.DataFrame({name: found[name].text for name in wanted if name in found})
    # childes-db's tables of tokens and types have these columns too, and the options say how to count those.
    counted_by_row = hints.count is not None or hints.image is not None or hints.layout == "instances"
    if counted_by_row and not rows["speech"].str.contains(" ").any():
        return None
    if hints.count is not None:
        raise InputError(f"{grid.source} holds utterances, whose words are counted: leave out --count-column")
    if hints.image is not None:
        raise InputError(f"{grid.source} holds utterances, not the objects in photographs: leave out --image-column")
    rows = rows.assign(count=found["count"].numbers() if "count" in rows else 1)
    rows = rows.assign(place=rows.get("place", POOLED), who=rows.get("who", ""))
    tally: Counter[tuple[str, str]] = Counter()
    for said, place, speaker, count in rows[["speech", "place", "who", "count"]].itertuples(index=False):
        for word in () if key(speaker) in ("targetchild", "chi") else _spoken(said):
            tally[word, POOLED if hints.layout == "list" else place] += count
    if not tally:
        raise InputError(f"{grid.source} holds no speech by anyone but the target child")
    notes.extend([*skipped, "counted the words in each row's utterance, but for the target child's"])
    return gather_pairs(tally)
