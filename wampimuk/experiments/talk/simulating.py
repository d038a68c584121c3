"""A corpus in place of `simulate`'s world."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wampimuk.base.errors import InputError, check_whole
from wampimuk.datasets.talk.utterances import is_corpus
from wampimuk.engine.sources.corpus import Corpus, Talk
from wampimuk.worlds.options import Settings


class Simulating(Settings, Talk, total=False):
    """The keywords of `simulate`."""


@contextmanager
def asking_for_gold(world: Any) -> Iterator[None]:
    """Where a world cannot be read because it is a corpus, say that instead."""
    try:
        yield
    except InputError:
        if isinstance(world, str | Path) and is_corpus(world):
            raise InputError(f"{world} is a corpus of utterances, which needs a gold lexicon: give --gold") from None
        raise


def open_corpus(world: Any, settings: Mapping[str, Any], whole: bool) -> tuple[Any, Any]:
    """With a gold lexicon, `world` names a corpus. Return it, and the other settings with its end as `max_trials`."""
    talk = {name: value for name, value in settings.items() if name in Talk.__annotations__ and value is not None}
    rest = {name: value for name, value in settings.items() if name not in Talk.__annotations__}
    if "gold" not in talk:
        if talk:
            raise InputError(f"{next(iter(talk))} is for a corpus, which needs a gold lexicon here: give --gold")
        return world, rest
    corpus = Corpus(world, encoding=rest.pop("encoding", "utf-8-sig"), **talk)
    ((word, objects),) = Counter(word for word, _ in corpus.possible).most_common(1)
    if objects > 1:
        raise InputError(
            f"the gold word {word!r} has {objects} objects, and simulate judges one answer a word: keep one"
        )
    corpus.note_impossible("are left out of the coverage")
    limit = corpus.length if rest.get("max_trials") is None else check_whole("max_trials", rest["max_trials"])
    if whole and limit > corpus.length:
        raise InputError(f"the corpus ends after {corpus.length:,} trials, and {limit:,} are asked for: add --passes")
    return corpus, rest | {"max_trials": min(limit, corpus.length)}
