"""What `train` made, as a result."""

import shlex
from collections.abc import Iterator
from typing import Any

from wampimuk.analysis.printing import Block
from wampimuk.analysis.result import Result
from wampimuk.experiments.train.report import evaluations_table


class TrainedPolicy(Result):
    """What `train` returned, and the settings that it was given. Its summary is the table of evaluations."""

    def __init__(self, training: Any, settings: dict[str, Any]) -> None:
        super().__init__(settings, {"summary": training.evaluations})
        self._training = training

    def _blocks(self) -> Iterator[Block]:
        training = self._training
        if training.steps in training.evaluations["steps"].to_list():  # the final policy was judged
            for world, rows in training.evaluations.groupby("world", sort=False):
                yield world
                yield evaluations_table(rows.drop_duplicates("agent", keep="last"))
                yield training.verdicts[world]
                yield ""
        if training.report:
            yield f"Report: {training.report}"
        flags = f"--agent {shlex.quote(training.agent)}"
        if training.task:
            yield f"Score it with: wampimuk evaluate {flags} --task {training.task}"
        if training.observe != "experience":
            flags += f" --observe {training.observe}"
        yield f"Run it with: {flags}"

    def _values(self) -> dict[str, Any]:
        training = self._training
        return vars(training) | {"agent": training.agent, "evaluations": training.evaluations.to_dict("records")}
