"""How much each cue helps to guess what an utterance refers to, in a corpus where that is marked."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logsumexp

from wampimuk.analysis import statistics
from wampimuk.engine.sources.corpus import Corpus
from wampimuk.experiments.searching.folds import deal

_FOLDS = 30  # with more groups than this, several are held out at a time
_RIDGE = 0.01  # keeps a factor finite for a cue that is never wrong


def measure_cues(corpus: Corpus) -> pd.DataFrame:
    """A row for chance, for each cue, and for all of them together.

    The guess is the heaviest object, with ties split. The factors that weigh a group's objects are fitted on the other
    groups, if there are any. Intervals take the groups as the independent units.
    """
    asked = corpus.referring
    names = list(corpus.cues)
    groups = np.unique(corpus.groups[asked, 0], return_inverse=True)[1]
    dealt = deal(range(groups.max() + 1), _FOLDS, seed=0)
    fold = np.array([dealt[group] - 1 for group in groups])
    sizes = np.bincount(groups)
    # Scenes differ in few ways, so each kind is worked out once: (kinds, objects, shown and meant and then the cues).
    scenes = np.stack([corpus.objects >= 0, corpus.meant, *corpus.cues.values()], axis=2)[asked]
    kinds, kind = np.unique(scenes, axis=0, return_inverse=True)
    shown = kinds[..., 0]
    meant = kinds[..., 1]
    counts = np.bincount(kind)

    def row(name: str, used: Sequence[int]) -> tuple[object, ...]:
        marks = kinds[..., 2:][..., used].astype(float)
        right = np.zeros(len(kind))
        for k in range(fold.max() + 1):
            training = np.bincount(kind[fold != k], minlength=len(kinds)) if fold.max() else counts
            logs = np.where(shown, marks @ _fit(marks, shown, meant, training), -np.inf)
            top = np.isclose(logs, logs.max(axis=1, keepdims=True), 0, 1e-9)
            right[fold == k] = ((top & meant).sum(axis=1) / top.sum(axis=1))[kind[fold == k]]
        accuracy = statistics.share(np.bincount(groups, right), sizes)
        factor = np.exp(_fit(marks, shown, meant, counts)[0]) if len(used) == 1 else np.nan
        return name, *accuracy, factor, len(kind), len(sizes)

    rows = [row("chance", []), *(row(name, [k]) for k, name in enumerate(names))]
    rows += [row("all together", list(range(len(names))))] if len(names) > 1 else []
    return pd.DataFrame(rows, columns=["cue", "accuracy", "low", "high", "factor", "utterances", "groups"])


def _fit(marks: np.ndarray, shown: np.ndarray, meant: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The logs of the cues' factors, by a conditional logit. An utterance with two referents counts half for each."""
    targets = counts[:, None] * meant / np.maximum(meant.sum(axis=1, keepdims=True), 1)

    def loss(factors: np.ndarray) -> tuple[float, np.ndarray]:
        logs = marks @ factors
        logs -= logsumexp(logs, axis=1, b=shown, keepdims=True)
        excess = targets.sum(axis=1, keepdims=True) * np.exp(logs) * shown - targets
        slope = np.tensordot(excess, marks, 2) + 2 * _RIDGE * factors
        return _RIDGE * factors @ factors - (targets * logs).sum(), slope

    start = np.zeros(marks.shape[2])
    return minimize(loss, start, jac=True, method="L-BFGS-B").x if len(start) else start
