"""The text space of Lazaridou et al. (2014), section 4.3, and vectors for new words from a few sentences."""

import difflib
import tempfile
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_number, check_whole
from wampimuk.base.ownership import check_replaceable
from wampimuk.base.progress import log, progress
from wampimuk.base.storage import load_arrays, save_arrays
from wampimuk.datasets.text.corpus import read_lines, split_sentences
from wampimuk.datasets.text.vectors import read_vectors
from wampimuk.spaces.matrices import multiply, svd_basis, unit, weigh
from wampimuk.spaces.text.cooccurrence import Spool
from wampimuk.spaces.text.tokens import Tokeniser, label_key

Corpus = str | Path | Iterable[str]
"""A path (see `read_lines`), or the lines themselves. No window crosses the end of a line."""

_KIND, _VERSION = "text-space", 2
_ARRAYS = ("vectors", "frequencies", "transform", "basis", "shares", "mean")
_DAMPING = 1e-3  # a context word with this share of the corpus counts half (Arora et al. 2017)
_RIDGE = 0.1  # the a la carte regression's penalty, as a share of its inputs' mean variance


@dataclass(frozen=True, eq=False)
class TextSpace:
    """Words and their vectors. Make one with `build_text_space`, `import_text_space` or `TextSpace.load`."""

    words: tuple[str, ...]  # the most frequent first
    vectors: np.ndarray  # (words, dimensions) float32, each of length one
    frequencies: np.ndarray  # (words,) tokens in the corpus; Zipf's law for vectors imported without one
    tokeniser: Tokeniser
    window: int
    transform: np.ndarray | None = None  # (dimensions, dimensions): a la carte, from a context sum to a vector
    # The rest take a row of counts to its vector. Imported vectors have none of them.
    weighting: str | None = None
    basis: np.ndarray | None = None  # (words, dimensions)
    shares: np.ndarray | None = None  # (words,) each context's share of all co-occurrences
    mean: np.ndarray | None = None  # (dimensions,) what centring took away

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    def find(self, word: str) -> int | None:
        """The row of a word or label, in any letter case, or else of its lemma; None if there is neither."""
        key = self.tokeniser.key(word)
        return self._index.get(key, self._index.get(self.tokeniser.lemma(key))) if key else None

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    def lookup(self, words: Iterable[str]) -> np.ndarray:
        """(words, dimensions). A word that the space lacks is an error, never left out."""
        words = [words] if isinstance(words, str) else list(words)
        rows = [self.find(word) for word in words]
        if missing := [word for word, row in zip(words, rows, strict=True) if row is None]:
            close = difflib.get_close_matches(self.tokeniser.key(missing[0]), self.words, n=1)
            hint = f": did you mean {close[0]!r}?" if close and len(missing) == 1 else ""
            raise InputError(f"the text space has no {', '.join(map(repr, dict.fromkeys(missing)))}{hint}")
        return self.vectors[np.array(rows, int)]

    def neighbours(self, query: str | np.ndarray, count: int = 10) -> list[tuple[str, float]]:
        """The words nearest to a word (itself apart) or to a vector, with their cosines."""
        count = check_whole("count", count)
        vector, own = (self.lookup([query])[0], self.find(query)) if isinstance(query, str) else (unit(query), None)
        if not vector.any():
            raise InputError("there is nothing to go on: no word of the text space is in this word's context")
        cosines = self.vectors @ vector
        order = np.argsort(-cosines, kind="stable")[: count + 1]
        return [(self.words[i], float(cosines[i])) for i in order if i != own][:count]

    def correlation(self, pairs: Iterable[tuple[str, str, float]]) -> tuple[float, int]:
        """Spearman's correlation of cosines with people's ratings, and the number of pairs that the space has."""
        from scipy.stats import spearmanr

        known = [pair for pair in pairs if pair[0] in self and pair[1] in self]
        if len(known) < 3:
            raise InputError(f"the text space has both words of only {len(known)} rated pairs, and 3 are needed")
        first, second, ratings = zip(*known, strict=True)
        return float(spearmanr((self.lookup(first) * self.lookup(second)).sum(axis=1), ratings)[0]), len(known)

    def embed(self, word: str, sentences: Sequence[str], method: str = "alacarte") -> np.ndarray:
        """A unit vector for `word` from these sentences alone; zeros if they hold no word of the space.

        `counts` is the paper's route (section 5.3): the word's counts go through the corpus's weighting and SVD.
        `alacarte` (Khodak et al. 2018) is the sum of `sentence_vectors`. `sum` is that without the learned transform.
        """
        check_choice("method", method, ("alacarte", "counts", "sum"))
        if method == "alacarte":
            return unit(self.sentence_vectors(word, sentences).sum(axis=0))
        counts = self._contexts(word, sentences)
        if method == "sum":
            return unit((counts @ self._damped).sum(axis=0))
        return self._reduce(csr_array(counts.sum(axis=0)[None]))[0]

    def sentence_vectors(self, word: str, sentences: Sequence[str]) -> np.ndarray:
        """(sentences, dimensions): what each sentence says about `word`. The sum of any rows is its vector so far.

        The word's own vector, if it has one, is never used. Where a sentence lacks the word, all of it is context.
        """
        sums = self._contexts(word, sentences) @ self._damped
        return sums if self.transform is None else sums @ self.transform

    @cached_property
    def _damped(self) -> np.ndarray:
        """The vectors as they enter a context sum: centred, and with frequent words damped."""
        weights = _DAMPING / (_DAMPING + self.frequencies / self.frequencies.sum())
        mean = np.average(self.vectors, axis=0, weights=weights * self.frequencies)
        return ((self.vectors - mean) * weights[:, None]).astype(np.float32)

    def _contexts(self, word: str, sentences: Sequence[str]) -> csr_array:
        """(sentences, words): the counts in the window round each mention of `word`, as the corpus was counted."""
        sentences = [sentences] if isinstance(sentences, str) else sentences
        tokeniser, key = self.tokeniser, self.tokeniser.key(word)
        if "_" in key and key not in tokeniser.protect:
            tokeniser = Tokeniser(tokeniser.language, tokeniser.lemmatise, [*tokeniser.protect, key], tokeniser.marks)
        own = {key, tokeniser.lemma(key) if key else ""} - {""}
        rows, columns = [], []
        for row, sentence in enumerate(sentences):
            tokens = tokeniser.split(sentence)
            lemmas = [key if token == key else tokeniser.lemma(token) for token in tokens]
            windows = [lemmas[max(i - self.window, 0) : i + self.window + 1] for i, w in enumerate(lemmas) if w in own]
            found = [self._index[w] for part in windows or [lemmas] for w in part if w in self._index and w not in own]
            rows += [row] * len(found)
            columns += found
        places = np.array(rows, np.int32), np.array(columns, np.int32)
        return csr_array((np.ones(len(rows), np.float32), places), shape=(len(sentences), len(self.words)))

    def _reduce(self, counts: csr_array) -> np.ndarray:
        if self.weighting is None or self.shares is None:
            raise InputError("imported vectors have no counts behind them: use the method alacarte or sum")
        vectors = unit(weigh(counts, self.shares, self.weighting) @ self.basis)
        return _centre(vectors, self.mean)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the space as arrays and JSON."""
        check_replaceable(Path(path), _KIND, overwrite)
        arrays = {name: getattr(self, name) for name in _ARRAYS if getattr(self, name) is not None}
        spelling = {name: getattr(self.tokeniser, name) for name in ("language", "lemmatise", "marks")}
        spelling["protect"] = sorted(self.tokeniser.protect)
        settings = {"window": self.window, "weighting": self.weighting, "tokeniser": spelling, "words": self.words}
        save_arrays(Path(path), _KIND, _VERSION, arrays, settings)

    @classmethod
    def load(cls, path: str | Path) -> "TextSpace":
        """Open what `save` wrote."""
        arrays, saved = load_arrays(Path(path), _KIND, _VERSION)
        return cls(
            words=tuple(saved["words"]),
            tokeniser=Tokeniser(**{"marks": False} | saved["tokeniser"]),
            window=saved["window"],
            weighting=saved["weighting"],
            **arrays,
        )


def build_text_space(
    corpus: Corpus,
    *,
    words: int = 30_000,
    window: int = 20,
    weighting: str = "ppmi",
    dimensions: int = 300,
    power: float = 0.5,
    centre: bool = True,
    lemmatise: bool = True,
    language: str = "en",
    protect: Iterable[str] = (),
    exclude: Iterable[str] = (),
    seed: int = 0,
) -> TextSpace:
    """Count, weight and reduce a corpus. The paper's recipe is `weighting="lmi", power=1, centre=False`.

    Args:
        words: How many of the most frequent lemmas to keep, as both targets and contexts.
        window: Tokens on each side of a word, dropped ones included.
        weighting: `ppmi` or `lmi`.
        dimensions: Kept by the SVD; fewer if the corpus is too small to give so many.
        power: The exponent on the singular values. Below 1 it evens out the dimensions.
        centre: Take the mean vector away, so that unrelated words have a cosine near zero.
        protect: Labels that are kept as they are spelled, however rare. They come on top of `words`.
        exclude: Words to leave out altogether, such as those that a learner has yet to hear.
    """
    words = check_whole("words", words, 2, limits.TEXT_WORDS)
    window = check_whole("window", window, 1, limits.LINE_CHARACTERS)
    dimensions = check_whole("dimensions", dimensions, 1, limits.DIMENSIONS)
    check_choice("weighting", weighting, ("lmi", "ppmi"))
    check_number("power", power, 0, 2)
    seed = check_whole("seed", seed, 0)
    excluded = set(map(label_key, exclude))
    tokeniser = Tokeniser(language, lemmatise, [*protect, *excluded])
    with tempfile.TemporaryFile() as file:
        spool = Spool(_lines(corpus), tokeniser, file)
        found = spool.frequencies
        if missing := sorted(tokeniser.protect - excluded - found.keys()):
            log.warning("%d labels are not in the corpus and have no vector: %s", len(missing), ", ".join(missing))
        ranked = sorted(found.keys() - excluded, key=lambda word: (-found[word], word))
        kept = tuple(ranked[:words] + [word for word in ranked[words:] if word in tokeniser.protect])
        if len(kept) < 2:
            raise InputError(f"the corpus has {len(kept)} content words: it needs running text")
        with progress("Counting contexts", None):
            counts = spool.count(kept, window)
    if not counts.nnz:
        raise InputError("no two words of the corpus share a line: it needs a sentence or a paragraph on each line")
    with progress("Reducing", None):
        totals = counts @ np.ones(len(kept))  # the matrix is symmetric, so these are the contexts' totals too
        shares = totals / totals.sum()
        weighted = weigh(counts, shares, weighting)
        basis, values = svd_basis(weighted, dimensions, seed)
        basis *= (values / values[0]) ** (power - 1)
        vectors = unit(multiply(weighted, basis))
        mean = vectors.mean(axis=0) if centre else None
        frequencies = np.array([found[word] for word in kept], float)
        space = TextSpace(
            kept, _centre(vectors, mean), frequencies, tokeniser, window, None, weighting, basis, shares, mean
        )
        return replace(space, transform=_a_la_carte(space, counts))


def import_text_space(
    path: str | Path, *, words: int | None = None, corpus: Corpus | None = None, window: int = 20
) -> TextSpace:
    """Open the first `words` vectors of a GloVe or word2vec file. A `corpus` teaches it the a la carte transform.

    Letter case is ignored: of several spellings, the one in lower case is kept, or else the file's first.
    """
    window = check_whole("window", window, 1, limits.LINE_CHARACTERS)
    names, vectors = read_vectors(path, None if words is None else check_whole("words", words))
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        key = label_key(name)
        if key and (key not in rows or _likeness(name, key) > _likeness(names[rows[key]], key)):
            rows[key] = row
    if not rows:
        raise InputError(f"{path} has no vectors for words")
    if lost := sorted(set(range(len(names))) - set(rows.values())):
        some = ", ".join(repr(names[row]) for row in lost[:3])
        log.warning("left out %d vectors of symbols, or of other spellings of a word, such as %s", len(lost), some)
    zipf = 1 / np.arange(1, len(rows) + 1)
    space = TextSpace(tuple(rows), unit(vectors[list(rows.values())]), zipf, Tokeniser(lemmatise=False), window)
    if corpus is None:
        return space
    with tempfile.TemporaryFile() as file:
        spool = Spool(_lines(corpus), space.tokeniser, file)
        frequent = [word for word, _ in spool.frequencies.most_common() if word in rows][:30_000]
        counts = spool.count(frequent, window) if frequent else None
    if counts is None or not counts.nnz:
        raise InputError(f"no two words of {path} share a line of the corpus")
    space = replace(space, frequencies=np.array([spool.frequencies[word] for word in rows], float))
    return replace(space, transform=_a_la_carte(space, counts, [space._index[word] for word in frequent]))


def find_sentences(
    corpus: Corpus, words: Iterable[str], tokeniser: Tokeniser | None = None, count: int = 100, seed: int = 0
) -> dict[str, list[str]]:
    """For each word, a uniform sample of up to `count` of the sentences that mention it, in random order."""
    keys = {word: tokeniser.key(word) if tokeniser else label_key(word) for word in words}
    tokeniser = tokeniser or Tokeniser(protect=keys)
    rng = np.random.default_rng(seed)
    samples: dict[str, list[str]] = {key: [] for key in keys.values()}
    met = dict.fromkeys(samples, 0)
    for line in _lines(corpus):
        for sentence in split_sentences(line):
            for key in sorted(samples.keys() & map(tokeniser.lemma, tokeniser.split(sentence))):
                met[key] += 1
                if met[key] <= count:
                    samples[key].append(sentence)
                elif (place := int(rng.random() * met[key])) < count:  # reservoir sampling
                    samples[key][place] = sentence
    return {word: [samples[key][i] for i in rng.permutation(len(samples[key]))] for word, key in keys.items()}


def _likeness(name: str, key: str) -> tuple[bool, bool]:
    """For the key `apple`, "apple" outranks "Apple", which outranks "apple."."""
    return unicodedata.normalize("NFC", name) == key, unicodedata.normalize("NFC", name.lower()) == key


def _lines(corpus: Corpus) -> Iterable[str]:
    return read_lines(corpus) if isinstance(corpus, str | Path) else corpus


def _centre(vectors: np.ndarray, mean: np.ndarray | None) -> np.ndarray:
    return vectors if mean is None else unit(vectors - mean * vectors.any(axis=1, keepdims=True))


def _a_la_carte(space: TextSpace, counts: csr_array, rows: list[int] | slice = slice(None)) -> np.ndarray:
    """Khodak et al. (2018): regress each word's vector on its mean context, trusting frequent words more."""
    trust = np.sqrt(np.log1p(space.frequencies[rows]))[:, None]
    contexts = trust * multiply(counts, space._damped[rows]) / space.frequencies[rows, None]
    gram = contexts.T @ contexts
    gram += (_RIDGE * np.trace(gram) / len(gram) + 1e-12) * np.eye(len(gram))
    return np.linalg.solve(gram, contexts.T @ (trust * space.vectors[rows])).astype(np.float32)
