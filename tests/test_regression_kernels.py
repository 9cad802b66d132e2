import itertools

import numpy as np
import pytest

from soccer_agent.policies.network import Network
from training.regression.bonding import Bonding, blocked, blocked_targets, sigmoid
from training.regression.chromosome import Layout, decode_structures, forward_flops
from training.regression.hybrid import Learner
from training.regression.samples import Samples
from training.regression.settings import Hybrid

EVERY_STRUCTURE = np.array(list(itertools.product(range(1, 11), range(11))))


def predict(layers, inputs):
    width = inputs.shape[1]
    return Network("sigmoid", layers, [0.0] * width, [1.0] * width).predict(inputs)[:, 0]


def outputs(layout, genomes, structures, inputs):
    return np.array(
        [[predict(layout.layers(genome, *s), inputs) for s in structures] for genome in genomes]
    )


def genes_used(layers):
    return [gene for layer in layers for row in (*layer.weights, layer.biases) for gene in row]


def test_chromosome_has_the_published_lengths_and_nested_structures():
    layout = Layout(3)
    genome = np.arange(layout.genes, dtype=float)
    small, large = (set(genes_used(layout.layers(genome, *s))) for s in [(4, 0), (8, 4)])
    assert (layout.genes, len(large), len(small)) == (161, 73, 21)
    assert small < large
    assert sorted(genes_used(layout.layers(genome, 10, 10))) == list(range(161))


def test_bits_name_every_structure_and_no_other():
    bits = np.array(list(itertools.product([0.0, 1.0], repeat=8)))
    assert np.array_equal(np.unique(decode_structures(bits), axis=0), EVERY_STRUCTURE)


def test_operation_count_on_a_worked_case():
    # (4, 0): 16 weights and 4 sigmoids. (2, 3): 15 weights and 5 sigmoids.
    assert forward_flops(3, np.array([[4, 0], [2, 3]]), 10) == 10 * (51 + 53)


def test_sigmoid_keeps_its_stated_accuracy():
    values = np.linspace(-30, 30, 2001, dtype=np.float32)
    assert [sigmoid(x) for x in values] == pytest.approx(1 / (1 + np.exp(-values)), abs=3e-5)


@pytest.mark.parametrize(("samples", "width"), [(1, 1), (700, 3), (1601, 12)])
@pytest.mark.parametrize(
    "structures", [EVERY_STRUCTURE, np.array([[7, 2], [2, 9], [7, 2], [4, 0]])]
)
def test_bonding_matrix_equals_a_plain_forward_pass(samples, width, structures):
    rng, layout = np.random.default_rng(0), Layout(width)
    inputs, targets = rng.normal(size=(samples, width)), rng.random(samples)
    genomes = rng.uniform(-2, 2, (3, layout.genes))
    matrix = Bonding.on_error(Samples(inputs, targets, 2.0)).matrix(layout, genomes, structures)
    errors = (outputs(layout, genomes, structures, inputs) - targets) / 2
    assert matrix**-0.5 == pytest.approx(np.sqrt(np.mean(errors**2, axis=2)), abs=2e-4)


def test_success_matrix_looks_up_the_nearest_output_and_fails_outside_the_range():
    rng, layout = np.random.default_rng(1), Layout(3)
    inputs, success = rng.normal(size=(2000, 3)), rng.random((2000, 9)) * np.linspace(0.2, 1, 9)
    genomes = rng.uniform(-2, 2, (4, layout.genes))
    matrix = Bonding.on_success(inputs, success).matrix(layout, genomes, EVERY_STRUCTURE)
    columns = np.rint(4 * (outputs(layout, genomes, EVERY_STRUCTURE, inputs) + 1)).astype(int)
    inside = (columns >= 0) & (columns <= 8)
    assert 0.1 < inside.mean() < 0.9
    expected = inside * success[np.arange(2000), columns.clip(0, 8)]
    assert matrix == pytest.approx(expected.mean(axis=2), abs=1e-3)


@pytest.mark.parametrize("layout", [Layout(3, 5, 2), Layout(12, 2, 4), Layout(2, 3, 0)])
def test_an_epoch_steps_down_the_numerical_gradient(layout):
    rng = np.random.default_rng(2)
    samples = Samples(rng.normal(size=(900, layout.inputs)), rng.normal(size=900) + 2, 1.0)
    genome = rng.uniform(-1, 1, layout.genes)

    def half_mse(genes):
        errors = predict(layout.layers(genes, *layout[1:]), samples.inputs) - samples.targets
        return np.mean(errors**2) / 2

    nudges = 1e-5 * np.eye(layout.genes)
    gradient = np.array([half_mse(genome + n) - half_mse(genome - n) for n in nudges]) / 2e-5
    learner = Learner(layout, genome)
    settings = Hybrid(epochs=2, learning_rate=0.1)  # The second epoch scores the first's step.
    learner.train(blocked(samples.inputs), blocked_targets(samples), settings)
    expected = layout.layers(genome - 0.1 * gradient, *layout[1:])
    assert genes_used(learner.layers()) == pytest.approx(genes_used(expected), abs=5e-5)
