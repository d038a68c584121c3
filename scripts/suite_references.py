"""Measure the times that scale the suite's scores, and store them: `python scripts/suite_references.py [TASK ...]`.

Published scores depend on the stored times, so run this only for a new task.
"""

import json
import sys

from wampimuk.envs.gym.families import REFERENCES
from wampimuk.envs.gym.tasks import LADDER
from wampimuk.experiments.suite.methods import task_id
from wampimuk.experiments.suite.playing import INFORMED, measure

stored = json.loads(REFERENCES.read_text())
measured = set()
for name in map(task_id, sys.argv[1:] or LADDER):
    task = LADDER[name]
    few = name == "wampimuk/Thousand-v0"  # its lifetimes are long, and differ little
    # A training world's times only scale its rewards, so they are measured roughly, with the agent that usually wins.
    usual = "planner" if task.scenes == "whole" else "lookahead"
    plans = {task.held_out: (9 if few else 61, INFORMED), task.worlds: (3 if few else 11, [usual])}
    for pool, (runs, informed) in plans.items():
        if pool in measured:
            continue
        measured.add(pool)
        times = [measure(pool.world(number), task, runs, informed, number) for number in range(pool.size)]
        stored[pool.name] = {"passive": [each.passive for each in times], "best": [each.best for each in times]}
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(stored.items())]
        REFERENCES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        print(pool.name, flush=True)
