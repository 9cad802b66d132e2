"""Prints the steps a second of VMAS's `football`, 3 against 2: `vmas_football.py WIDTH`."""

import sys
import time

import torch
import vmas

STEPS = 500_000  # Of single environments.


def steps_a_second(width):
    """Learners drive both sides: its own opponents, which plan their runs, are far slower."""
    env = vmas.make_env(
        "football", width, n_blue_agents=3, n_red_agents=2, ai_red_agents=False, seed=0
    )
    actions = env.get_random_actions()
    env.step(actions)
    started_s = time.perf_counter()
    for _ in range(rounds := max(STEPS // width, 5)):
        env.step(actions)
    return width * rounds / (time.perf_counter() - started_s)


if __name__ == "__main__":
    with torch.inference_mode():
        print(steps_a_second(int(sys.argv[1])))
