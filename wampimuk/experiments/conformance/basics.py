"""What every learner promises, whatever its traits. Each function is named for what it checks."""

import numpy as np

from wampimuk.base.errors import check_number
from wampimuk.experiments.conformance.candidate import Broken, Candidate
from wampimuk.learners.choice import rule_of
from wampimuk.learners.interface import LearnerTraits
from wampimuk.learners.strengths import has_associations


def its_traits_make_sense(candidate: Candidate) -> None:
    if isinstance(getattr(candidate.learner, "traits", None), dict):
        raise Broken(f"has a dict for its traits, which must be a wampimuk.{LearnerTraits.__name__}")
    rule_of(candidate.learner)
    check_number("slowness", candidate.traits.slowness, 1)
    if cut := candidate.traits.cut:
        check_number(f"{candidate.name}'s cut, {cut},", getattr(candidate.learner, cut, None), -np.inf)


def it_runs(candidate: Candidate) -> None:
    for played in candidate.plainly, candidate.noisily:
        if (played.answers == played.strengths.shape[2]).any():
            raise Broken("gives an answer that is no object's number")


def it_repeats(candidate: Candidate) -> None:
    if not candidate.noisily.same_as(candidate.play(candidate.noisy_trials)):
        raise Broken(
            "does not repeat from the same seed: its reset must forget the last lifetime, "
            "and it must draw only from the rng that reset is given"
        )


def it_answers_with_its_strongest_object(candidate: Candidate) -> None:
    if not has_associations(candidate.learner):
        return
    played = candidate.noisily
    for trial, words in enumerate(candidate.noisy_trials.words, 1):
        for word in words[words >= 0]:
            answer = played.answers[trial, word]
            strengths = played.strengths[trial, word]
            if answer >= 0 and not np.isclose(strengths[answer], strengths.max()):
                raise Broken("gives a word an answer that is not the strongest in its associations()")


CHECKS = its_traits_make_sense, it_runs, it_repeats, it_answers_with_its_strongest_object
