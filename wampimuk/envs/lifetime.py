"""One learner's lifetime in one world: the Python face of the kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base.compiled import Shortcut
from wampimuk.base.errors import InputError
from wampimuk.envs import kernels, state
from wampimuk.envs.learner import CompiledLearner, Learner, Script, Setting, Trials, clear_beliefs, vocabulary_size
from wampimuk.envs.options import Options, visit_length
from wampimuk.envs.sampling import fill_slots
from wampimuk.envs.scenes import MIX
from wampimuk.envs.state import Life
from wampimuk.envs.world import World

_STRETCH = 1_000_000  # trials between returns to Python, so that Ctrl-C is heard
_BLOCK_VALUES = 200_000  # numbers in a block of kept trials


class Lifetime:
    """Reusable: `reset` starts the next lifetime.

    `observe` is the observation mode to keep up, if any. `counts` keeps how often each name was heard where, and
    `curve` the vocabulary curve. `life` is storage to use in place of its own.
    """

    def __init__(
        self,
        world: World,
        learner: Learner | CompiledLearner,
        options: Options,
        observe: str | None = None,
        *,
        counts: bool = False,
        curve: bool = False,
        life: Life | None = None,
    ) -> None:
        self.world, self.learner, self.options = world, learner, options
        self.table = world.derived(state.make_table)
        self.rules = state.make_rules(world, options, learner)
        self.scratch = state.make_scratch(self.table, self.rules)
        if life is None:
            lives = state.make_lives(1, world, options, observe, counts, len(self.rules.points) if curve else 0)
            life = Life(*(array[0] for array in lives))
        self.life = life
        self.setting = Setting(
            words=vocabulary_size(world, options),
            objects=len(world.words),
            scene_size=options.scene_size,
            utterance_size=options.labels + options.chatter,
            percepts=world.grounding.percepts if world.grounding else None,
        )
        self.on_trials: Callable[[np.ndarray], None] | None = None  # if set, gets every block of trials played
        self.trials = self.known = self.changes = 0
        self._shortcut = Shortcut()

    def reset(self, trials_rng: np.random.Generator, learner_rng: np.random.Generator) -> None:
        life = self.life
        for array in life:
            array.view(np.uint8).fill(0)
        life.rng[:] = trials_rng.bit_generator.random_raw(len(life.rng))
        life.words["referent"] = trials_rng.permutation(len(life.words))
        life.words["open_in"] = state.UNHEARD
        clear_beliefs(life.beliefs)
        life.features[:, :1] = 1
        if len(life.lacks):
            kernels.lack_everything(self.table, life)
        self.scratch.trials.fill(0)
        self.learner.reset(self.setting, learner_rng)
        self.read_clock()

    def read_clock(self) -> None:
        """Catch up after a kernel was run on this lifetime's arrays from outside."""
        self.trials, self.known, self.changes = self.life.clock[: state.POINT].tolist()

    @property
    def finished(self) -> bool:
        return self.known >= self.rules.goal

    @property
    def over(self) -> bool:
        return self.known >= self.rules.goal or self.trials >= self.rules.max_trials

    @property
    def dwell(self) -> int:
        """The length of the next step."""
        options = self.options
        if not options.dwell_growth:
            return options.dwell
        return visit_length(options.dwell, options.dwell_growth, self.trials, len(self.world.situations))

    def visit(self, choice: Any, trials: int, until_change: bool = False) -> None:
        """Run `trials` trials in a situation (a number) or a mix (weights), or fewer if the lifetime ends.

        `until_change` lets the visit end with the first dwell in which the known words change.
        """
        situation = self.locate(choice)
        if not until_change:
            self._run(situation, trials, False)
            return
        start = self.trials
        if isinstance(self.learner, CompiledLearner):
            self._run(situation, trials, True)
            self._run(situation, (start - self.trials) % self.options.dwell, False)
        else:
            self._run(situation, self.options.dwell, False)

    def locate(self, choice: Any) -> int:
        """Check a choice, and return its situation, or MIX once the mix is ready to draw from."""
        situations = len(self.world.situations)
        if isinstance(choice, int | np.integer) and 0 <= choice < situations:
            return int(choice)
        weights = np.asarray(choice)
        if weights.shape == () and weights.dtype.kind in "iu" and 0 <= weights < situations:
            return int(weights)
        if weights.shape != (situations,) or weights.dtype.kind not in "fiub" or not np.isfinite(weights).all():
            shown = repr(choice) if weights.size <= 5 else f"these {weights.size} values"
            raise InputError(
                f"a choice is a situation from 0 to {situations - 1} or {situations} finite weights, not {shown}"
            )
        fill_slots(weights.astype(np.float64), self.scratch.mix)
        return MIX

    def _run(self, situation: int, trials: int, watch: bool) -> None:
        learner, end, changes = self.learner, self.trials + trials, self.changes
        while self.trials < end and not self.over:
            start, count, scratch = self.trials, min(end - self.trials, _STRETCH), self.scratch
            if not isinstance(learner, CompiledLearner):
                block = self._new_block(count)
                kernels.draw_block(self.table, self.rules, self.life, scratch, situation, block)
                self.play(block)
                continue
            if self.on_trials:
                scratch = scratch._replace(trials=self._new_block(count))
                count = len(scratch.trials)
            arguments = self.table, self.rules, self.life, scratch, learner.memory, situation, int(count), watch
            self.trials, self.known, self.changes = self._shortcut.call(kernels.visit, learner.memory, *arguments)
            if self.on_trials:
                self.on_trials(scratch.trials[: self.trials - start])
            if watch and self.changes != changes:
                return
            if self.trials < start + count and not self.over:
                learner.grow()

    def _new_block(self, most: int) -> np.ndarray:
        one = self.scratch.trials[0]
        return np.empty((min(most, max(1, _BLOCK_VALUES // one.size)), *one.shape), np.int32)

    def play(self, block: np.ndarray) -> None:
        """Play trials that were drawn earlier, laid out as in `state`, until they or the lifetime end."""
        learner, start = self.learner, self.trials
        if isinstance(learner, CompiledLearner):
            while not self.over and self.trials - start < len(block):
                kernels.play_block(self.table, self.rules, self.life, learner.memory, block[self.trials - start :])
                self.read_clock()
                if not self.over and self.trials - start < len(block):
                    learner.grow()
        else:
            kernels.play_block(self.table, self.rules, self.life, self._ask(learner, block), block)
            self.read_clock()
        if self.trials > start:
            self.scratch.trials[0] = block[self.trials - start - 1]
            if self.on_trials:
                self.on_trials(block[: self.trials - start])

    def _ask(self, learner: Learner, block: np.ndarray) -> Script:
        said = np.arange(self.setting.utterance_size) < block[:, state.HEAD, state.UTTERANCE_LENGTH, None]
        seen = np.arange(self.setting.scene_size) < block[:, state.HEAD, state.SCENE_LENGTH, None]

        def field(name: int, present: np.ndarray) -> np.ndarray:
            return np.where(present, block[:, name, : present.shape[1]], -1)

        grounded = self.world.grounding is not None
        objects = np.where(seen, self.life.words["referent"][field(state.THINGS, seen)], -1)
        sentences, images = field(state.SENTENCES, said & grounded), field(state.IMAGES, seen & grounded)
        return script_for(learner, Trials(field(state.WORDS, said), objects, sentences, images))

    def counts(self) -> csc_array:
        """(words, situations): how often each name was heard where."""
        # In copies, and with what was never met removed, since the cells' order and places would give P away.
        parts = self.life.counts, self.table.slots["word"], self.table.start
        matrix = csc_array(parts, shape=self.world.probabilities.shape, copy=True)
        matrix.eliminate_zeros()
        matrix.sort_indices()
        return matrix

    def curve(self) -> np.ndarray:
        """Known words at `rules.points`, level after the lifetime's end. Call it when the lifetime is over."""
        kernels.close_curve(self.rules, self.life)
        return self.life.curve.copy()


def script_for(learner: Learner, trials: Trials) -> Script:
    """Show a Python learner a block of trials, and keep its answers for the kernels."""
    answers = np.asarray(learner.learn(trials))
    if answers.shape != trials.words.shape or answers.dtype.kind not in "iu":
        raise InputError(f"{type(learner).__name__}.learn must return whole numbers shaped like trials.words")
    return Script(np.ascontiguousarray(np.maximum(answers, -1), np.int32), np.zeros(1, np.int64))
