"""The driver: it sets the trial loop up, and does between its calls all that compiled code cannot."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wampimuk.base import limits
from wampimuk.base.compiled import Closure
from wampimuk.base.errors import InputError
from wampimuk.base.progress import log
from wampimuk.envs.core.learner_turn import bind
from wampimuk.envs.core.loop import CLOCK, GOAL, LIMIT, LOOP, STATE, TURN, LifetimeArrays, judge, run_trials
from wampimuk.envs.core.observer import Glimpse, Observer, has_associations
from wampimuk.envs.core.scripted import Scripted
from wampimuk.envs.core.senses import UNHEARD, Senses
from wampimuk.envs.learner import (
    BELIEF,
    FAILED,
    FULL,
    NO_ANSWER,
    READY,
    UNBOUND,
    CompiledLearner,
    Learner,
    Setting,
    believe,
    clear_beliefs,
    learner_traits,
)
from wampimuk.envs.trials.layout import WORD, new_trial, read_trial, write_trial
from wampimuk.envs.trials.source import Source

STRETCH = 1_000_000  # trials between returns to Python, so that Ctrl-C is heard
NEVER = 2 * limits.TRIALS
_BLOCK_VALUES = 50_000  # words and objects in a block


class Driver:
    """Runs one learner through a source's trials. It is reusable: `reset` starts the next lifetime.

    A lifetime is over at `limit` trials, at the source's end, or once `goal` words are known. In that last case
    `on_goal`, if it is set, gives the trial to go on to. `observers` look at each of `points`, and `watchers` see the
    trials. `idle` says that a trial whose target is known changes nothing. The judge never marks an `uncounted` word.
    """

    def __init__(
        self,
        source: Source,
        learner: Learner | CompiledLearner,
        goal: int = NEVER,
        limit: int = limits.TRIALS,
        points: Sequence[int] = (),
        senses: Senses | None = None,
        idle: bool = False,
        uncounted: Sequence[int] | np.ndarray = (),
    ) -> None:
        self.learner: Any = learner
        self.source, self.goal, self.max_trials, self.senses = source, goal, limit, senses
        self.traits, self.compiled = learner_traits(learner), isinstance(learner, CompiledLearner)
        self.points, self.idle, self._confirming = points, idle, not self.compiled
        gold, sizes = source.gold, (source.scene_size, source.utterance_size)
        self._referents = gold.referents.copy() if len(uncounted) else gold.referents
        for word in uncounted:
            self._referents[word] = -1
        self.names = gold.names - len(uncounted)
        self.setting = Setting(len(gold.words) + gold.chatter, len(gold.objects), *sizes, source.percepts, gold.words)
        self.life = LifetimeArrays(
            np.zeros(CLOCK, np.int64),
            np.zeros(len(gold.words), WORD),
            np.arange(len(gold.objects), dtype=np.int32),
            np.zeros(self.setting.words + 1, BELIEF),
            new_trial(*sizes),
        )
        self.observers: Sequence[Observer] = ()
        self.watchers: Sequence[Observer] = ()
        self.on_goal: Callable[[], int] | None = None
        self.before_trial: Callable[[], None] | None = None  # if set, a Python learner gets one trial at a time
        self._after: Closure | None = None
        self.trials = self.known = self.changes = self.goal_trial = self.limit = 0
        self.unwire()

    def unwire(self) -> None:
        """Forget the closures, which are made again when needed. Call it after replacing any of their arrays."""
        self._loops: dict[bool, Closure | None] = {}
        self._block: Any = None
        self._reader: Closure | None = None
        self._judge: Closure | None = None
        self._glimpse: Glimpse | None = None
        self._memory, self.life.clock[LOOP:] = None, (0, 0, UNBOUND)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_turn": None, "_loops": {}}  # some of their functions are made at run time, with no name

    def __setstate__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)
        self.unwire()

    def reset(self, trials_rng: np.random.Generator | None, learner_rng: np.random.Generator, run: int = 0) -> None:
        """Without `trials_rng`, the source is a list whose objects have been renumbered already."""
        life, referents = self.life, self._referents
        if trials_rng is not None:
            self.source.reset(run, trials_rng)
            life.numbers[:] = trials_rng.permutation(len(life.numbers))
        life.words["acquired"], life.words["open_in"] = 0, UNHEARD
        life.words["referent"] = np.where(referents < 0, -1, life.numbers[referents])
        life.clock[:] = 0, 0, 0, self.goal, self.max_trials, 0, 0, UNBOUND
        life.trial.fill(0)
        clear_beliefs(life.beliefs)
        if self.senses:
            self.senses.reset()
        self.learner.reset(self.setting, learner_rng)
        self.trials = self.known = self.changes = self.goal_trial = self._point = 0
        self.limit, self.exhausted = self.max_trials, False
        self.readings: list[list[float]] = [[] for _ in self.observers]
        # A Python learner always stops at the points, so that it gets the same blocks whoever is looking.
        self._stops = [*self.points, NEVER] if self.observers or not self.compiled else [NEVER]

    @property
    def beliefs(self) -> np.ndarray:
        """Where the learner writes."""
        return self.life.beliefs

    @property
    def finished(self) -> bool:
        return self.goal_trial > 0

    @property
    def over(self) -> bool:
        return self.trials >= self.limit

    def read_clock(self) -> None:
        self.trials, self.known, self.changes = self.life.clock[:GOAL].tolist()

    def glimpse(self) -> Glimpse:
        if self._glimpse is None:
            arrays = self.life.beliefs["answer"][:-1], self.life.words["referent"], self.life.words["acquired"]
            for array in arrays:
                array.flags.writeable = False
            self._glimpse = Glimpse(self.setting, *arrays)
        glimpse = self._glimpse
        glimpse.learner, glimpse.trials, glimpse.known = self.learner, self.trials, self.known
        return glimpse

    def run(self, trials: int, situation: int = 0, watch: bool = False, loop: Closure | None = None) -> None:
        """Run this many trials, or with `watch` until the known words change. `loop` stands in for the trial loop."""
        end, changes = self.trials + trials, self.changes
        while self.trials < end and self.trials < self.limit and not (watch and self.changes != changes):
            count = min(end, self.limit, self._stops[self._point]) - self.trials
            if live := loop or self._loops.get(bool(self.watchers)) or self.loop():
                most = self._rows if self.watchers else STRETCH
                self._advance(live, situation, count if count < most else most, watch)  # quicker than `min`
            else:
                self._play_block(1 if self.source.reacts else min(count, self._rows))

    def loop(self) -> Closure | None:
        """The trial loop around the source's own stages, if both it and the learner are compiled."""
        taped = bool(self.watchers)
        if self.compiled and taped not in self._loops:
            known = self.life.words if self.idle and not (taped or self.senses) else None
            stages = self.source.stages(self.life.trial, known)
            write = Closure(write_trial, self._blocks(self._rows), self.life.trial) if taped and stages else None
            self._loops[taped] = stages and self._join(*stages, write)
        return self._loops.get(taped)

    def turn(self) -> Closure:
        """The learner's closure, with room for a trial, and ready for the loop."""
        learner: Any = self.learner if self.compiled else self._script
        clock = self.life.clock
        while clock[STATE] != READY or self._memory is not learner.memory:
            if clock[STATE] == FAILED:
                raise InputError(f"{type(self.learner).__name__}.hear failed with the error shown above")
            if clock[STATE] == FULL:
                learner.grow()
            self._memory, self._turn = learner.memory, self._bind(learner)
            clock[TURN], clock[STATE] = self._turn.address, self._turn(0)
        return self._turn

    def _bind(self, learner: CompiledLearner) -> Closure:
        return bind(learner, self.beliefs, self.life.trial, self.traits.told)

    def _join(self, show: Closure, name: Closure | None, write: Closure | None) -> Closure:
        return Closure(run_trials, self.life, self.traits.told, show, name, self._tally(), self._shift(), write)

    def _tally(self) -> Closure | None:
        """What follows each trial."""
        return self.senses.tally(self.life) if self.senses else self._after

    def after_trial(self, step: Closure) -> None:
        """For a list of trials, without senses: have this follow each, in place of whatever did."""
        self._after, self._reader = step, None

    def _shift(self) -> Closure | None:
        return self.senses.shift if self.senses else None

    @property
    def _rows(self) -> int:
        return max(1, _BLOCK_VALUES // (self.setting.scene_size + self.setting.utterance_size))

    def _blocks(self, rows: int) -> Any:
        """The one block, made larger if it has fewer rows."""
        if self._block is None or len(self._block.words) < rows:
            self._block = self.source.new_block(min(2 * rows, self._rows), bool(self.senses))
            self._script = Scripted(self.setting, self.traits, len(self._block.words))
            self._reader = None
        return self._block

    def _play_block(self, count: int) -> None:
        block, life, start = self._blocks(count), self.life, self.trials
        count = self.source.fill(block.rows(0, count), start)
        if not count:
            self.limit, self.exhausted = start, True
            self.confirm()
        reader = self._reader = self._reader or self._join(Closure(read_trial, block, life.trial), None, None)
        while (row := self.trials - start) < count and not self.over:
            end = min(count, self.limit - start)
            if not self.compiled:
                if (wanted := life.clock[GOAL] - self.known) <= (end - row) * self.setting.utterance_size:
                    missing = life.words["acquired"] == 0
                    end = row + self._script.safe_trials(block.words[row:end], missing, wanted)
                end = row + 1 if self.traits.revises else end
                self._script.ask(self.learner, block.rows(row, end), life, self.before_trial)
            self._advance(reader, row, end - row, False, row)

    def _advance(self, loop: Closure, where: int, count: int, watch: bool, row: int = 0) -> None:
        start, clock = self.trials, self.life.clock
        if not self.compiled or self._memory is not self.learner.memory or clock.item(STATE) != READY:
            self.turn()
        loop(where, count, watch)
        self.trials, self.known, self.changes, _, _, _, _, state = clock.tolist()
        if state == FAILED:
            self.turn()
        if self.source.reacts:
            self.source.check_reaction()
        for watcher in self.watchers:
            watcher.see(self._block.rows(row, row + self.trials - start))
        due, near = self.trials == self._stops[self._point], self.known >= self.goal and not self.goal_trial
        if due or near:
            self._take_stock(due)

    def _take_stock(self, due: bool) -> None:
        self.confirm()
        if due:
            self._point += 1
            for observer, readings in zip(self.observers, self.readings, strict=False):
                readings.append(observer.look(self.glimpse()))
        if self.known >= self.goal and not self.goal_trial:
            self.goal_trial = self.trials
            self.limit = min(self.limit, self.on_goal()) if self.on_goal else self.trials
            self.life.clock[GOAL], self.life.clock[LIMIT] = NEVER, self.limit

    def confirm(self) -> None:
        """Take back the answers that a Python learner's whole table no longer bears out, and judge them."""
        if self._confirming and has_associations(self.learner):
            try:
                words, objects, values = self.glimpse().strengths()
            except InputError as error:  # only forced choice and `fit` cannot do without it
                self._confirming = False
                return log.warning(f"{error}, so its answers are taken on trust")
            answers, (own, top) = self.beliefs["answer"][:-1], np.zeros((2, self.setting.words))
            np.maximum.at(top, words, values)
            np.maximum.at(own, words, values * (objects == answers[words]))
            for word in (lost := np.flatnonzero((answers >= 0) & ((own < top) | (own == 0))).tolist()):
                believe(self.beliefs, word, NO_ANSWER)
            if len(lost):
                self.judge()

    def judge(self) -> None:
        """Judge the answers that changed between trials."""
        self._judge = self._judge or Closure(judge, self.life, self._shift())
        self._judge()
        self.read_clock()
