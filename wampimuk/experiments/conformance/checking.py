"""`check_learner`: does a learner keep the promises that the engine and `fit` rely on?"""

from typing import Any

from wampimuk import registry
from wampimuk.experiments.conformance import basics, in_experiments, in_lifetimes, in_theory, in_words
from wampimuk.experiments.conformance.candidate import Candidate


def check_learner(learner: Any) -> None:
    """Raise `InputError` at the first promise that a learner breaks. It takes a name, a class or an object.

    The learner is played through some small trials. It must run, repeat from a seed, forget at `reset`, answer with
    its strongest object, and do what each of its `traits` says. Passing is evidence, and not proof.
    """
    candidate = Candidate(learner, registry.make_learner(learner))
    candidate.check(*basics.CHECKS, *in_theory.CHECKS, *in_lifetimes.CHECKS, *in_words.CHECKS, *in_experiments.CHECKS)
