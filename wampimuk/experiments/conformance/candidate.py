"""A learner that is being checked, the small trials that it is given, and what it makes of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wampimuk import registry
from wampimuk.base.errors import InputError
from wampimuk.engine.driver import Driver
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.observer import Observer
from wampimuk.engine.sources.source import Block
from wampimuk.engine.sources.trial_list import NONE, ListSource, TrialList
from wampimuk.learners.interface import Setting, learner_traits
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

SCENE_SIZE = 3
_PLAIN_WORLD = "uniform:words=8"
_GROUNDED_WORLD = "creatures:words=6,situations=2,seed_words=8,images=4"
_TRIALS = 160


class Broken(Exception):
    """Its message says what the learner does, to follow the learner's name."""


class Played(NamedTuple):
    """A learner's state before the first trial and after each. Objects are numbered as in the list."""

    answers: np.ndarray  # (trials + 1, words); past the last object is an answer that is no object
    strengths: np.ndarray  # (trials + 1, words, objects)
    driver: Driver

    @property
    def known(self) -> np.ndarray:
        """Like `answers`."""
        return self.answers == self.driver.source.gold.referents

    def same_as(self, other: "Played") -> bool:
        return np.array_equal(self.answers, other.answers) and np.allclose(self.strengths, other.strengths)


class Candidate:
    def __init__(self, spec: Any, learner: Any) -> None:
        self.spec = spec
        self.learner = learner
        self.traits = learner_traits(learner)
        self.name = type(learner).__name__

    def check(self, *checks: Callable[["Candidate"], None]) -> None:
        """Raise `InputError` at the first that fails. Each is named for what it checks."""
        for check in checks:
            try:
                check(self)
            except Broken as error:
                raise InputError(f"{self.name} {error}") from None
            except InputError:
                raise
            except Exception as error:
                checked = check.__name__.replace("_", " ")
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                raise InputError(f"{self.name} failed in the check that {checked}: {cause}") from error

    @cached_property
    def world(self) -> World:
        """One with images and sentences, if the learner refuses to start without."""
        if self.traits.regions:
            return load_world(_GROUNDED_WORLD)
        try:
            self.learner.reset(Setting(8, 8, SCENE_SIZE, 2, spellings=load_world(_PLAIN_WORLD).words), _rng(0))
        except InputError:
            return load_world(_GROUNDED_WORLD)
        return load_world(_PLAIN_WORLD)

    @cached_property
    def plain_trials(self) -> TrialList:
        """One word a trial, whose object is always there."""
        return drawn(self.world, Options(scene_size=SCENE_SIZE))

    @cached_property
    def noisy_trials(self) -> TrialList:
        """One word or two, with an object missing now and then, so that rows are padded."""
        trials = drawn(self.world, Options(scene_size=SCENE_SIZE + 1, labels=2, absent=0.2))
        trials.words[::3, 1] = NONE
        return trials

    @cached_property
    def plainly(self) -> Played:
        return self.play(self.plain_trials)

    @cached_property
    def noisily(self) -> Played:
        return self.play(self.noisy_trials)

    def play(self, trials: TrialList, learner: Any = None, trials_seed: int = 0, learner_seed: int = 0) -> Played:
        """`trials_seed` shuffles each trial and numbers the objects."""
        driver = Driver(ListSource(trials, trials.gold()), learner or self.learner)
        driver.reset(_rng(trials_seed), _rng(learner_seed + 1000))
        answers = np.full((len(trials.words) + 1, driver.setting.words), NONE)
        strengths = np.zeros((*answers.shape, trials.object_count))
        listed = np.append(np.argsort(driver.life.numbers), trials.object_count)
        for done in range(1, len(answers)):
            driver.run(1)
            glimpse = driver.glimpse()
            answers[done] = np.where(glimpse.answers < 0, NONE, listed[glimpse.answers.clip(0, trials.object_count)])
            table = glimpse.strengths()
            strengths[done, table.words, listed[table.objects]] = table.values
        return Played(answers, strengths, driver)


def drawn(world: World, options: Options) -> TrialList:
    lifetime = Lifetime(world, registry.make_learner("fast"), replace(options, max_trials=_TRIALS))
    lifetime.on_goal = lambda: _TRIALS
    lifetime.watchers = [tape := _Tape()]
    lifetime.reset(_rng(0), _rng(0))
    lifetime.visit(world.uniform_mix, _TRIALS)
    block = Block(*map(np.concatenate, zip(*tape.blocks, strict=True)))
    words = len(world.words)
    trials = TrialList(block.words, block.objects, np.arange(words), words, [_TRIALS], world.words)
    percepts = lifetime.setting.percepts
    return replace(trials, images=block.images, sentences=block.sentences, percepts=percepts) if percepts else trials


def only(trials: TrialList, kept: np.ndarray) -> TrialList:
    """Some of the trials."""
    columns = {name: getattr(trials, name) for name in ("words", "objects", "images", "sentences")}
    return replace(trials, **{name: each[kept] for name, each in columns.items() if each is not None})


class _Tape(Observer):
    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def see(self, block: Block) -> None:
        self.blocks.append(Block(*(part.copy() for part in block)))


def _rng(seed: int) -> np.random.Generator:
    return np.random.default_rng(seed)
