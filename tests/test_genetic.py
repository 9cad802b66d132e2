import numpy as np
import pytest

from soccer_agent.errors import InputError
from training.genetic import Breeding, Mutation, new_streams, ranked, sigma_scaled, uniform


def breed(breeding, genomes, fitness=None, wheel=None):
    fitness = np.ones(len(genomes)) if fitness is None else np.array(fitness, float)
    wheel = fitness if wheel is None else np.array(wheel, float)
    return breeding.breed(genomes[None], fitness[None], wheel[None], new_streams([1]))[0]


def numbered(size, genes):
    return np.repeat(np.arange(size, dtype=float), genes).reshape(size, genes)


def test_elites_survive_unchanged_and_best_first():
    fitness = np.arange(50) % 47
    children = breed(Breeding(1, 2, 1, Mutation.UNIFORM), numbered(50, 4), fitness)
    assert children[:2].tolist() == [[46] * 4, [45] * 4]
    assert (children[2:] % 1 != 0).all()


@pytest.mark.parametrize(
    ("shares", "expected"), [([1, 0, 3, 4], [1 / 8, 0, 3 / 8, 1 / 2]), ([0] * 4, [1 / 4] * 4)]
)
def test_parents_are_drawn_in_proportion_to_the_wheel(shares, expected):
    copying = Breeding(0, 1, 0, Mutation.UNIFORM, elite_share=0)
    children = breed(copying, numbered(8000, 1) % 4, wheel=shares * 2000)
    assert np.bincount(children[:, 0].astype(int)) / 8000 == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("cut_points", [1, 2])
def test_crossover_swaps_one_segment_at_its_rate(cut_points):
    crossing = Breeding(0.4, cut_points, 0, Mutation.UNIFORM, elite_share=0)
    children = breed(crossing, numbered(4000, 12))
    cuts = np.count_nonzero(np.diff(children), axis=1)
    assert cuts.max() == cut_points
    assert np.mean(cuts > 0) == pytest.approx(0.4, abs=0.04)
    assert not np.diff(children[::2] + children[1::2]).any()


def test_two_genes_can_cross_at_two_points():
    children = breed(Breeding(1, 2, 0, Mutation.UNIFORM, elite_share=0), numbered(1001, 2))
    assert np.mean(children[:, 0] != children[:, 1]) > 0.99


@pytest.mark.parametrize(
    ("mutation", "mean", "deviation"),
    [
        (Mutation.REDRAW, 0, 2 / 3**0.5),
        (Mutation.UNIFORM, 5, 2 / 3**0.5),
        (Mutation.GAUSSIAN, 5, 2),
        (Mutation.FLIP, -4, 0),
    ],
)
def test_mutation_has_its_rate_and_distribution(mutation, mean, deviation):
    children = breed(Breeding(0, 1, 0.1, mutation, 2, elite_share=0), np.full((1000, 100), 5.0))
    mutated = children[children != 5]
    assert len(mutated) / children.size == pytest.approx(0.1, abs=0.004)
    assert (mutated.mean(), mutated.std()) == pytest.approx((mean, deviation), abs=0.06)


def test_a_run_is_the_same_alone_and_in_a_batch():
    def last_run(seeds):
        streams = new_streams(seeds)
        genomes, fitness = uniform(streams, 9, 5), uniform(streams, 9)
        return Breeding(0.5, 2, 0.2, Mutation.GAUSSIAN).breed(genomes, fitness, fitness, streams)[
            -1
        ]

    assert np.array_equal(last_run([3, 4, 2**63 - 1]), last_run([2**63 - 1]))
    assert not np.array_equal(last_run([3]), last_run([4]))


def test_sigma_scaling_on_worked_cases():
    wheel = sigma_scaled(np.array([[0.0] + [10.0] * 9, [0.1] * 10]))  # Mean 9 and σ 3, then σ 0.
    assert wheel[0] == pytest.approx([0.1] + [7 / 6] * 9)
    assert wheel[1].tolist() == [1] * 10


def test_ranked_wheel_gives_the_chances_of_a_tournament():
    wheel = ranked(np.array([[7.0, -100, 7, 1e9]]), 2)
    assert wheel[0] * 16 == pytest.approx([4, 1, 4, 7])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Breeding(1.5, 1, 0, Mutation.FLIP), "crossover_rate"),
        (lambda: Breeding(1, 3, 0, Mutation.FLIP), "cut_points"),
        (lambda: Breeding(1, 1, 0, Mutation.FLIP, 0), "step"),
        (lambda: new_streams([-1]), "seed"),
        (lambda: breed(Breeding(1, 1, 0, Mutation.FLIP), numbered(4, 2), [1, 2]), "one fitness"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
