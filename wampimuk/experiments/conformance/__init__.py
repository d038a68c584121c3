"""`check_learner`: does a learner keep the promises that the engine and `fit` rely on?"""

from collections.abc import Callable, Sequence
from typing import Any

from wampimuk import registry
from wampimuk.base.errors import InputError
from wampimuk.experiments.conformance import basics, in_experiments, in_lifetimes
from wampimuk.experiments.conformance.candidate import Broken, Candidate

Check = Callable[[Candidate], None]


def check_learner(learner: Any) -> None:
    """Raise `InputError` at the first promise that a learner breaks. It takes a name, a class or an object.

    The learner is played through a few hundred small trials. It must run, repeat from a seed, forget at `reset`, answer
    with its strongest object, and do what each of its `traits` says. Passing is evidence, and not proof.
    """
    _check(learner, (*basics.CHECKS, *in_lifetimes.CHECKS, *in_experiments.CHECKS))


def _check(learner: Any, checks: Sequence[Check]) -> None:
    candidate = Candidate(learner, registry.make_learner(learner))
    for check in checks:
        try:
            check(candidate)
        except Broken as error:
            raise InputError(f"{candidate.name} {error}") from None
        except InputError:
            raise
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(
                f"{candidate.name} failed in the check that {check.__name__.replace('_', ' ')}: {cause}"
            ) from error
