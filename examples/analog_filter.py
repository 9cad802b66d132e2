"""Design a low-pass LC ladder from pass or fail alone, against coevolved response masks.

Run it with `python examples/analog_filter.py`. docs/training.md says what a domain needs.
"""

import numpy as np
from numpy.typing import NDArray

from training.coevolution import REGIMES, ProblemSpace, Settings, evolve

Floats = NDArray[np.float64]

# Normalised: the passband ends at 1 rad/s, and the source and the load are 1 ohm.
PASSBAND_RAD_S = np.linspace(0, 1, 41)
STOPBAND_RAD_S = np.linspace(1.6, 4, 25)
SETTINGS = Settings(generations=150, solution_step=0.2, problem_step=0.1, easy_problems=5)


def loss_db(components: Floats, frequencies_rad_s: Floats) -> Floats:
    """The insertion loss of each row, a ladder of shunt farads and series henries in turn."""
    s = 1j * frequencies_rad_s
    voltage = current = np.ones((len(components), len(s)), complex)  # At the load.
    for place in reversed(range(components.shape[1])):
        if place % 2:
            voltage = voltage + s * components[:, [place]] * current
        else:
            current = current + s * components[:, [place]] * voltage
    return np.asarray(20 * np.log10(np.abs(voltage + current) / 2))


def worst_losses_db(solutions: Floats) -> tuple[Floats, Floats]:
    """Each ladder's largest loss in the passband and its smallest in the stopband."""
    components = np.exp(solutions)  # Genes are logarithms, so every component is positive.
    return (
        loss_db(components, PASSBAND_RAD_S).max(axis=1),
        loss_db(components, STOPBAND_RAD_S).min(axis=1),
    )


class LowPassLadder:
    genes = 5
    # A mask is (most loss allowed in the passband, least loss required in the stopband), in dB.
    space = ProblemSpace(easiest=(3.0, 3.0), hardest=(0.5, 28.0))

    def solves(
        self, solutions: Floats, problems: Floats, rng: np.random.Generator
    ) -> NDArray[np.bool_]:
        passband_db, stopband_db = worst_losses_db(solutions)
        return (passband_db[:, None] <= problems[:, 0]) & (stopband_db[:, None] >= problems[:, 1])


def main() -> None:
    print("regime    passband  stopband  C1, L2, C3, L4, C5")
    for regime in REGIMES:
        solution = evolve(LowPassLadder(), regime, seed=0, settings=SETTINGS).solution
        passband_db, stopband_db = (loss.item() for loss in worst_losses_db(solution[None]))
        components = np.exp(solution).round(2)
        print(f"{regime:9} {passband_db:5.2f} dB  {stopband_db:5.1f} dB  {components}")


if __name__ == "__main__":
    main()
