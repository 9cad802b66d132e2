import numpy as np
import pytest

from examples import analog_filter
from soccer_agent.errors import InputError
from training.coevolution import (
    REGIMES,
    Curriculum,
    ProblemSpace,
    Settings,
    absolute_problem_fitness,
    absolute_solution_fitness,
    evolve,
    relative_problem_fitness,
    relative_solution_fitness,
)

# Three solutions and four problems, which 3, 2, 1 and 0 of them solve.
SOLVED = [[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]
DIFFICULTY = [2, 10, 25, 40]
UNIT_SQUARE = ProblemSpace((0, 0), (1, 1))


class Darts:
    """Hit a point within a radius. Only the easiest problems are in reach of a first guess."""

    genes = 3
    space = ProblemSpace(easiest=[6.0], hardest=[0.1])
    target = np.array([3.0, -4.0, 2.0])

    def solves(self, solutions, problems, rng):
        solutions -= self.target  # In place, which must not harm the population.
        tremor = rng.normal(0, 0.01, (len(solutions), len(problems)))
        return np.linalg.norm(solutions, axis=1)[:, None] + tremor < problems[:, 0]


def test_equation_1():
    assert absolute_solution_fitness(SOLVED, DIFFICULTY).tolist() == [37, 12, 2]
    assert absolute_problem_fitness(SOLVED, DIFFICULTY).tolist() == [2, 10, 25, 0]


def test_equation_2():
    assert relative_solution_fitness(SOLVED) == pytest.approx([11 / 6, 5 / 6, 1 / 3])


def test_equation_3_gives_an_unsolved_problem_nothing():
    assert relative_problem_fitness(SOLVED) == pytest.approx([1 / 3, 1 / 2, 1, 0])


def test_leading_axes_are_separate_runs():
    fitness = relative_solution_fitness([SOLVED, np.ones((3, 4))])
    assert fitness == pytest.approx(np.array([[11 / 6, 5 / 6, 1 / 3], [4 / 3] * 3]))


@pytest.mark.parametrize("regime", REGIMES)
def test_the_curriculum_rewards_solutions_by_its_regimes_equation(regime):
    curriculum = Curriculum(regime, UNIT_SQUARE, [0], Settings(problems=4))
    curriculum.tell([SOLVED])  # A schedule's first problems have no difficulty at all.
    expected = (
        relative_solution_fitness(SOLVED)
        if regime == "relative"
        else absolute_solution_fitness(SOLVED, curriculum.ask()[0].mean(axis=1))
    )
    assert curriculum.tell([SOLVED])[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("regime", "limits"),
    [("standard", [1] * 5), ("fast", [0, 0.5, 1, 1, 1]), ("slow", [0, 0.25, 0.5, 0.75, 1])],
)
def test_schedules_draw_uniformly_up_to_their_limit(regime, limits):
    settings = Settings(generations=5, problems=2000, fast_ramp_generations=2)
    curriculum = Curriculum(regime, UNIT_SQUARE, [0], settings)
    for limit in limits:
        problems = curriculum.ask()
        assert (problems.max(), problems.mean()) == pytest.approx((limit, limit / 2), abs=0.02)
        curriculum.tell(np.ones((1, 2, 2000), bool))


@pytest.mark.parametrize("regime", ["absolute", "relative"])
def test_problems_gather_at_the_edge_of_what_is_solvable_and_stay_in_bounds(regime):
    curriculum = Curriculum(regime, ProblemSpace([10], [-10]), [0])
    skills = np.linspace(8, 4, 20)[:, None]
    for _ in range(60):
        problems = curriculum.ask()[..., 0]
        assert np.abs(problems).max() <= 10
        curriculum.tell([problems >= skills])
    assert np.median(problems) == pytest.approx(4.2, abs=0.5)


def test_a_run_with_nothing_solved_redraws_all_but_its_elites():
    curriculum = Curriculum("relative", UNIT_SQUARE, [0, 1], Settings(mutation_rate=0))
    before = curriculum.ask()
    curriculum.tell([np.zeros((2, 50)), np.ones((2, 50))])
    after = curriculum.ask()
    assert np.array_equal(after[0, :2], before[0, :2])
    assert not np.isin(after[0, 2:], before[0]).any()
    assert np.isin(after[1], before[1]).all()


def test_easy_problems_are_part_of_every_fresh_set():
    curriculum = Curriculum("standard", UNIT_SQUARE, [0], Settings(easy_problems=5))
    for _ in range(3):
        assert np.sum(curriculum.ask()[0].max(axis=1) < 0.02) == 5
        curriculum.tell(np.ones((1, 2, 50)))


@pytest.mark.parametrize("solver", ["ga", "cma"])
@pytest.mark.parametrize("regime", REGIMES)
def test_a_plain_python_domain_is_solved_and_repeats(regime, solver):
    settings, seen = Settings(generations=80, solver=solver, problem_step=0.1), []
    history = evolve(Darts(), regime, 7, settings, seen.append)
    assert np.linalg.norm(history.solution - Darts.target) < 0.6
    assert history.champion_share_solved[-1] > 0.5
    assert seen == list(range(1, 81))
    assert np.array_equal(history.champions, evolve(Darts(), regime, 7, settings).champions)


class Transposed(Darts):
    def solves(self, solutions, problems, rng):
        return super().solves(solutions, problems, rng).T


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: evolve(Darts(), "random", 0), "regime must be one of"),
        (lambda: evolve(Darts(), "slow", -1), "seed"),
        (lambda: evolve(Transposed(), "slow", 0, Settings(problems=7)), r"shape \(50, 7\)"),
        (lambda: Curriculum("slow", UNIT_SQUARE, []), "seeds is empty"),
        (lambda: Curriculum("slow", UNIT_SQUARE, [0]).tell(SOLVED), "solutions, 50"),
        (lambda: relative_problem_fitness([[0.5]]), "true or false"),
        (lambda: absolute_solution_fitness(SOLVED, [1, 2]), "difficulty"),
        (lambda: ProblemSpace([0], [1, 2]), "one number for each"),
        (lambda: ProblemSpace([0], [np.inf]), "finite"),
        (lambda: Settings(generations=0), "generations"),
        (lambda: Settings(easy_problems=51), "easy_problems"),
        (lambda: Settings(cma_sigma=0), "cma_sigma"),
        (lambda: Settings(solver="pso"), "solver"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_tutorials_ladder_gives_the_butterworth_response():
    butterworth = 2 * np.sin(np.pi * np.arange(1, 10, 2) / 10)
    frequencies = np.array([0, 0.5, 1, 2])
    losses = analog_filter.loss_db(butterworth[None], frequencies)[0]
    assert losses == pytest.approx(10 * np.log10(1 + frequencies**10))


def test_the_tutorial_designs_a_filter_in_every_regime(capsys):
    analog_filter.main()
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[1:]]
    assert tuple(row[0] for row in rows) == REGIMES
    assert all(float(row[1]) < 1 and float(row[3]) > 25 for row in rows)
