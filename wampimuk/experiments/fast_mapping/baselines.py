"""The projector, which has knowledge and no memory, and learners that see regions. Both get a policy's vectors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.specs import label
from wampimuk.envs.gym.fast_mapping.environment import FastMappingEnv
from wampimuk.envs.gym.fast_mapping.episodes import Episode
from wampimuk.envs.gym.fast_mapping.kinds import Kinds, means
from wampimuk.learners.cloning import clone
from wampimuk.learners.interface import Setting, Trials, learner_traits
from wampimuk.spaces.matrices import unit
from wampimuk.spaces.projectors import Projector
from wampimuk.worlds.grounding import Percepts, Seed


def by_projector(env: FastMappingEnv, episodes: Sequence[Episode]) -> np.ndarray:
    """(episodes, trials): the region whose projection is nearest to the trial's sentence."""
    projector = _as_seed(env.split.training).train(Projector())
    regions = unit(projector.predict(env.kinds.images))
    sentences = projector.prepare(env.kinds.sentences)
    cosines = [np.einsum("trd,td->tr", regions[each.views], sentences[each.sentences]) for each in episodes]
    return np.argmax(cosines, axis=2)


def by_learner(learner: Any, env: FastMappingEnv, episodes: Sequence[Episode], rng: np.random.Generator) -> np.ndarray:
    """(episodes, trials): the region that a learner scores highest, having started afresh and heard each trial."""
    traits = learner_traits(learner)
    if not traits.regions or traits.told:
        raise InputError(f"FastMapping-v0 takes a learner that sees regions and is not told, unlike {label(learner)}")
    learner = clone(learner)
    known = _prior_percepts(env)
    choices = np.zeros((len(episodes), env.trials), int)
    for number, episode in enumerate(episodes):
        percepts = _with_episode(known, env.kinds, episode)
        learner.reset(Setting(env.words, env.scene_size, env.scene_size, 1, percepts, percepts.words), rng)
        for trial, word in enumerate(episode.words):
            heard = _one_trial(word, trial, env.scene_size)
            learner.learn(heard)
            choices[number, trial] = np.argmax(learner.score(heard.words[0], percepts.images[heard.images[0]]))
    return choices


def _as_seed(kinds: Kinds) -> Seed:
    """The kinds as a vocabulary that is known already."""
    images = kinds.images[np.concatenate(kinds.views)]
    pairs = np.column_stack([np.arange(len(images)), _owners(kinds.views)])
    sentences = kinds.sentences[np.concatenate(kinds.mentions)]
    vectors = unit(means(kinds.sentences, kinds.mentions)).astype(np.float32)
    return Seed(kinds.names, vectors, images, pairs, sentences, _owners(kinds.mentions))


def _owners(groups: Sequence[np.ndarray]) -> np.ndarray:
    return np.repeat(np.arange(len(groups)), [len(rows) for rows in groups])


def _prior_percepts(env: FastMappingEnv) -> Percepts:
    """The training kinds are the seed words. A new word has no full text vector, since a policy gets none."""
    assert env.world.grounding
    seed = _as_seed(env.split.training)
    return replace(
        env.world.grounding.percepts,
        words=tuple(f"word{number + 1}" for number in range(env.words)),
        vectors=np.zeros((env.words, seed.vectors.shape[1]), np.float32),
        pictures=None,
        seed=seed,
        projector=seed.train(Projector()),
    )


def _with_episode(percepts: Percepts, kinds: Kinds, episode: Episode) -> Percepts:
    """Rows come in the order in which they are shown, so that no number tells which regions are of one kind."""
    return replace(
        percepts,
        images=kinds.images[episode.views.ravel()],
        sentences=kinds.sentences[episode.sentences],
        texts=tuple(kinds.texts[row] for row in episode.sentences),
    )


def _one_trial(word: int, trial: int, scene_size: int) -> Trials:
    places = np.arange(scene_size, dtype=np.int32)[None]
    return Trials(
        words=np.array([[word]], np.int32),
        objects=places,
        sentences=np.array([[trial]], np.int32),
        images=trial * scene_size + places,
        referents=np.zeros((1, 0), np.int32),
        weights=np.ones(places.shape, np.float32),
    )
