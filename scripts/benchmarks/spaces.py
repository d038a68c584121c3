"""The SIFT pipeline and the text space, beside plain single-process versions. Both need real data."""

import re
import tempfile
from collections import Counter
from functools import cache
from itertools import islice

import cv2
import numpy as np
import simplemma
from benchmarks._timing import peak_gigabytes, race
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from wampimuk.base.storage import data_folder
from wampimuk.datasets.images import read_images
from wampimuk.datasets.text.corpus import read_lines
from wampimuk.experiments.replications.lazaridou.materials import TEXTS, VISUALS
from wampimuk.spaces.matrices import multiply, svd_basis, weigh
from wampimuk.spaces.text.cooccurrence import Spool
from wampimuk.spaces.text.space import build_text_space
from wampimuk.spaces.text.tokens import FUNCTION_WORDS, Tokeniser
from wampimuk.spaces.visual import sift
from wampimuk.spaces.visual.space import VisualSpace

IMAGES, LINES = 4_500, 60_000


def plain_reduce(counts):
    """LMI and a 300-dimensional SVD, with as many passes over the matrix as Wampimuk makes."""
    cells, rows, columns = counts.tocoo(), counts.sum(axis=1), counts.sum(axis=0)
    lmi = cells.data * np.log(np.maximum(cells.data * rows.sum() / (rows[cells.row] * columns[cells.col]), 1))
    weighted = sparse.csr_array((lmi.astype(np.float32), (cells.row, cells.col)), counts.shape)
    weighted.eliminate_zeros()
    return normalize(TruncatedSVD(300, n_iter=3, random_state=0).fit_transform(weighted))


def plain_visual(images, words=4096):
    """OpenCV's SIFT on the same grid, and scikit-learn's k-means on as many descriptors for as many steps."""
    points = [cv2.KeyPoint(float(x), float(y), cell / 1.5, 0) for cell, at in sift.grid(32) for y in at for x in at]
    extractor = cv2.SIFT_create()
    patches = np.concatenate([extractor.compute(cv2.cvtColor(one, cv2.COLOR_RGB2GRAY), points)[1] for one in images])
    sample = patches[np.random.default_rng(0).choice(len(patches), 30 * words, replace=False)]
    nearest = KMeans(words, init="random", n_init=1, max_iter=10, random_state=0).fit(sample).predict(patches)
    columns = np.tile(sift.regions_of(32, 4), len(images)) * words + nearest
    rows = np.repeat(np.arange(len(images)), len(points))
    return plain_reduce(sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(images), 4 * words)))


def plain_text(lines, words=30_000, window=20):
    """The whole corpus in memory, each distinct token lemmatised once, and one sparse matrix for each distance."""

    @cache
    def lemma(token):
        found = simplemma.lemmatize(token, lang="en").lower()
        return "" if {token, found} & FUNCTION_WORDS or token[0].isdigit() or len(token) == 1 else found

    corpus = [[lemma(token) for token in re.findall(r"[^\W_]+", line.lower())] for line in lines]
    common = Counter(word for line in corpus for word in line if word).most_common(words)
    index = {word: i for i, (word, _) in enumerate(common)}
    tokens = np.array([index.get(word, -1) for line in corpus for word in line], np.int32)
    line_of = np.repeat(np.arange(len(corpus), dtype=np.int32), [len(line) for line in corpus])
    counts = sparse.csr_array((len(index), len(index)), dtype=np.float32)
    for distance in range(1, window + 1):
        left, right = tokens[:-distance], tokens[distance:]
        kept = (left >= 0) & (right >= 0) & (left != right) & (line_of[:-distance] == line_of[distance:])
        counts += sparse.csr_array((np.ones(kept.sum(), np.float32), (left[kept], right[kept])), counts.shape)
    return plain_reduce(counts + counts.T)


def part(work, ours, library):
    """A routine of our own stays only while it beats the library call that would replace it."""
    with threadpool_limits(1):
        ours, library = race(ours, library, rounds=2)
    return work, library / ours, "at least 1.3", f"{ours:.2f} s, {library:.2f} s"


def matrix_rows(lines):
    with tempfile.TemporaryFile() as file:
        spool = Spool(lines, Tokeniser(lemmatise=False), file)
        counts = spool.count([word for word, _ in spool.frequencies.most_common(10_000)], 20)
    lmi = weigh(counts, counts.sum(axis=0) / counts.sum(), "lmi")
    dense = np.random.default_rng(0).standard_normal((lmi.shape[1], 300), np.float32)
    work = "Sparse product, 10,000 words' LMI by 300 columns: speed over SciPy"
    yield part(work, lambda: multiply(lmi, dense), lambda: lmi @ dense)
    work = "SVD of that matrix, using that product: speed over scikit-learn"
    yield part(work, lambda: svd_basis(lmi, 300), lambda: randomized_svd(lmi, 300, n_iter=3, random_state=0))


def k_means_row(images, words=4096):
    """scikit-learn is given the same principal axes for nothing."""
    patches = sift.describe(images, 32).reshape(-1, 128)
    patches = patches[np.random.default_rng(0).choice(len(patches), 40_000, replace=False)]
    points = patches @ sift.learn_vocabulary(patches, 2, 0)[0]
    library = KMeans(words, init="random", n_init=1, max_iter=10, random_state=0)
    work = f"k-means, {words:,} words from 40,000 CIFAR-100 patches: speed over scikit-learn"
    return part(work, lambda: sift.learn_vocabulary(patches, words, 0), lambda: library.fit(points))


def rows():
    cifar, corpus = data_folder() / "cifar100/images.zip", data_folder() / "simplewiki/simplewiki.txt.xz"
    cv2.setNumThreads(1)
    if corpus.exists():
        peak = peak_gigabytes(f"import wampimuk; wampimuk.build_text_space({str(corpus)!r})")
        yield "Text space of Simple English Wikipedia: peak memory over 4 GB", peak / 4, "below 1", f"{peak:.2f} GB"
        lines = list(islice(read_lines(corpus), LINES))
        with threadpool_limits(1):
            ours, plain = race(lambda: build_text_space(lines, **TEXTS["LMI"]), lambda: plain_text(lines), rounds=1)
        work = f"Text space of its first {LINES:,} lines: speed over SciPy and scikit-learn"
        yield work, plain / ours, "at least 2", f"{ours:.1f} s, {plain:.1f} s"
        yield from matrix_rows(lines[:20_000])
    if cifar.exists():
        found = read_images(cifar)
        images = list(found.select(np.linspace(0, len(found) - 1, IMAGES, dtype=int)))
        with threadpool_limits(1):
            space = VisualSpace(**VISUALS["grey"], cache=False)
            ours, plain = race(lambda: space.fit_transform(images), lambda: plain_visual(images), rounds=1)
        work = f"SIFT space of {IMAGES:,} CIFAR-100 images: speed over OpenCV and scikit-learn"
        yield work, plain / ours, "at least 2", f"{ours:.1f} s, {plain:.1f} s"
        yield k_means_row(images[::4])
