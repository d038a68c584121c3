"""The traits that let a lifetime pass over trials, be cut short or be refused."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wampimuk.experiments.conformance.candidate import SCENE_SIZE, Broken, Candidate, drawn, only
from wampimuk.learners.learnable import hidden_words
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.options import Options

# a and b are twins, c is always with d, e is always with the twins, and f and g are free.
_SCENES = {"one": "ab", "two": "cd", "three": "dfg", "four": "abe", "five": "f", "six": "g"}


def it_is_steady(candidate: Candidate) -> None:
    if candidate.traits.steady and (np.diff(candidate.plainly.known.astype(int), axis=0) < 0).any():
        raise Broken("claims to be steady, but loses a word whose object is always there")


def it_is_restful(candidate: Candidate) -> None:
    if not candidate.traits.restful:
        return
    trials, played = candidate.plain_trials, candidate.plainly
    answers_before = played.answers[np.arange(len(trials.words)), trials.words[:, 0]]
    idle = (answers_before >= 0) & (trials.objects == answers_before[:, None]).any(axis=1)
    changed = np.diff(played.answers, axis=0).any(axis=1) | np.diff(played.strengths, axis=0).any(axis=(1, 2))
    unaffected = not (idle & changed).any()
    if unaffected and candidate.traits.deterministic:  # what it does not show must be unchanged too
        without = candidate.play(only(trials, ~idle))
        unaffected = np.allclose(without.strengths[1:], played.strengths[1:][~idle])
    if not unaffected:
        raise Broken("claims to be restful, but is changed by a word whose answer is in the scene")


def its_unlearnable_words_are_so(candidate: Candidate) -> None:
    if candidate.plain_trials.percepts:
        return
    rows = [(scene, thing, 1) for scene, things in _SCENES.items() for thing in things]
    world = load_world(pd.DataFrame(rows, columns=["scene", "object", "count"]))
    one_label = Options(scene_size=SCENE_SIZE)
    for options in one_label, replace(one_label, labels=2):
        words = hidden_words(candidate.learner, world, options)
        if len(words) and candidate.play(drawn(world, options)).known[:, words].any():
            raise Broken("comes to know a word that it calls unlearnable")


CHECKS = it_is_steady, it_is_restful, its_unlearnable_words_are_so
