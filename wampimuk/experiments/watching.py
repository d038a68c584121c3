"""What a run can keep besides its time: its trials and visits, and its forced-choice accuracy."""

from typing import Any, NamedTuple

import numpy as np

from wampimuk.agents.learners.choices import forced_choice, strengths
from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.envs import state
from wampimuk.envs.learner import CompiledLearner
from wampimuk.envs.lifetime import Lifetime

# Of each kind of column in the table of trials: the field of a block, and the entry of HEAD that gives its length.
COLUMNS = {
    "word": (state.WORDS, state.UTTERANCE_LENGTH),
    "object": (state.THINGS, state.SCENE_LENGTH),
    "sentence": (state.SENTENCES, state.UTTERANCE_LENGTH),
    "image": (state.IMAGES, state.SCENE_LENGTH),
}

Played = dict[str, np.ndarray]
"""One lifetime's trials, a row each: "situation" and the `COLUMNS`, numbered as in the world and padded with -1."""


class Kept(NamedTuple):
    acquired: np.ndarray | None = None  # (words,) the trial since which each is known, or 0
    accuracy: np.ndarray | None = None  # at `curve_points`
    played: Played | None = None
    visits: np.ndarray | None = None  # the trials before each visit

    @property
    def size(self) -> int:
        return sum(part.size for part in (self.played or {}).values())


class Keep(NamedTuple):
    trials: bool = False  # and the visits
    acquisitions: bool = False
    alternatives: int = 0  # in the forced choice, if there is one

    def from_lifetime(self, lifetime: Lifetime) -> Kept:
        kept = lifetime.kept() if isinstance(lifetime, Watched) else Kept()
        return kept._replace(acquired=lifetime.life.words["acquired"].copy()) if self.acquisitions else kept

    def from_jumps(self, acquired: np.ndarray, curve: np.ndarray | None) -> Kept:
        """The `fast` learner is right about the words that it has heard, and guesses at the rest."""
        kept = Kept(acquired if self.acquisitions else None)
        if self.alternatives and curve is not None:
            return kept._replace(accuracy=1 - (1 - curve / len(acquired)) * (1 - 1 / self.alternatives))
        return kept


def check_recorded(numbers: int) -> None:
    if numbers > limits.RECORDED:
        raise InputError(
            f"too many trials to record: the limit is {limits.RECORDED:,} situations, words and objects in all; "
            "use fewer --runs or a lower --max-trials, or keep only --acquisitions"
        )


def _widths(lifetime: Lifetime) -> dict[str, int]:
    """How many of each of the `COLUMNS` a trial can fill."""
    words, objects = lifetime.setting.utterance_size, min(lifetime.setting.scene_size, lifetime.setting.objects)
    media = {"sentence": words, "image": objects} if lifetime.world.grounding else {}
    return {"word": words, "object": objects, **media}


class Watched(Lifetime):
    """A lifetime that keeps its trials, or is tested at each point of the vocabulary curve. Neither alters it."""

    def watch(self, record: bool, alternatives: int) -> None:
        """Call this after `reset`."""
        self._alternatives, self._size = alternatives, 0
        self.on_trials = self._note if record else None
        self._blocks: list[Played] = []
        self._visits: list[np.ndarray] = []
        self._accuracy: list[float] = []

    def kept(self) -> Kept:
        """Call this when the lifetime is over."""
        kept = Kept()
        if self._alternatives:
            level = [self._test()] * (len(self.rules.points) - len(self._accuracy))
            kept = kept._replace(accuracy=np.array(self._accuracy + level))
        if self.on_trials:
            played = {name: np.concatenate([block[name] for block in self._blocks]) for name in self._blocks[0]}
            kept = kept._replace(played=played, visits=np.concatenate(self._visits or [np.zeros(1, np.int64)]))
        return kept

    def visit(self, choice: Any, trials: int, until_change: bool = False) -> None:
        start, dwell = self.trials, self.dwell
        super().visit(choice, trials, until_change)
        if self.on_trials:
            self._visits.append(np.arange(start, self.trials, dwell))

    def _run(self, situation: int, trials: int, watch: bool) -> None:
        end, changes = self.trials + trials, self.changes
        while self.trials < end and not self.over and not (watch and self.changes != changes):
            super()._run(situation, min(end - self.trials, self._stride()), watch)
            self._test_if_due()

    def play(self, block: np.ndarray) -> None:
        start = self.trials
        while self.trials - start < len(block) and not self.over:
            super().play(block[self.trials - start :][: self._stride()])
            self._test_if_due()

    def _stride(self) -> int:
        if not self._alternatives:
            return limits.TRIALS
        stride = int(self.rules.points[len(self._accuracy)]) - self.trials
        if isinstance(self.learner, CompiledLearner) or not hasattr(self.learner, "associations"):
            return stride
        # A Python learner takes in a whole block, so none may run past the trial that could end the lifetime.
        return min(stride, max(1, (self.rules.goal - self.known) // self.options.labels))

    def _test_if_due(self) -> None:
        due = self.rules.points[len(self._accuracy) :][:1]
        if self._alternatives and self.trials in due:
            self._accuracy.append(self._test())

    def _test(self) -> float:
        table = strengths(self.learner, self.life.beliefs, self.setting)
        return float(forced_choice(table, self.life.words["referent"], self._alternatives).mean())

    def _note(self, block: np.ndarray) -> None:
        played = {"situation": block[:, state.HEAD, state.SITUATION].copy()}
        for name, width in _widths(self).items():
            field, length = COLUMNS[name]
            played[name] = np.where(np.arange(width) < block[:, state.HEAD, length, None], block[:, field, :width], -1)
        self._blocks.append(played)
        self._size += sum(part.size for part in played.values())
        check_recorded(self._size)
