"""`mark` accepts every optimal answer, and says what is wrong with any other."""

from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest

from cvxsvm import exact, kernels, mark, problems, solve
from cvxsvm.exercises.marking import Marker

FOUR = [[0, 0], [2, 2], [2, 0], [3, 0]], [-1, -1, 1, 1]
SQUARE = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [1, 1, -1, -1]
LINE = [[0], [1], [3], [6]], [-1, -1, 1, 1]


@pytest.fixture(scope="module")
def markers():
    records = {
        "hard": problems.hard_margin(*FOUR),
        "soft": problems.soft_margin(*FOUR, C=0.5),
        "square": problems.dual(*SQUARE, C=np.inf),
        "line": problems.hinge(*LINE, lam=100),
        "nu": problems.nu_dual(*FOUR, kernels.Linear()),
        "unit": problems.max_margin(*FOUR),
        "svr": problems.svr([[0], [1], [2]], [0, 1, 2], C=10, epsilon=0.5),
    }
    return {name: Marker(record) for name, record in records.items()}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("hard", {"alpha": [F(1, 2), "1/2", 1, 0], "beta": np.array([1, -1]), "beta0": "−1"}),
        ("soft", {"alpha": [0.28, 0.333, "0.50", Decimal("0.1")], "beta": "(0.67, -0.667)"}),
        ("soft", {"alpha": [5 / 18, 1 / 3, 0.5, 1 / 9], "beta": "0,67; -0,67", "beta0": "-1,0"}),
        ("square", {"alpha": "1/2 0 1/2 0"}),
        ("soft", {"alpha": "5/18, ⅓, ½, ⅑", "beta": "(⅔, −⅔)"}),
        ("square", {"alpha": "1/7, 5/14, 1/7, 5/14", "beta0": 0}),
        ("square", {"alpha": [0.17, 0.33, 0.17, 0.33]}),
        ("line", {"beta0": -1}),
        ("line", {"beta": "2/25", "beta0": "13/25"}),
        ("nu", {"alpha": "1/8,1/8,1/4,0"}),
        ("nu", {"beta": "4/5,-4/5", "beta0": -1}),
        ("unit", {"beta": [0.71, -0.71], "beta0": -0.71}),
        ("svr", {"alpha": "-1/4,0,1/4", "beta": "1/2", "beta0": "1/2"}),
    ],
)
def test_right_answers(markers, name, answer):
    verdict = markers[name].mark(**answer)
    assert (bool(verdict), verdict.right, verdict.decided) == (True, True, True), verdict


@pytest.mark.parametrize(
    ("name", "answer", "reasons"),
    [
        ("hard", {"alpha": "-1/2,-1/2,1,0"}, ["α₁ = −1/2 is negative", "products αᵢyᵢ"]),
        ("hard", {"alpha": "1/2,1/2,1/2,0"}, ["Σ αᵢyᵢ = −1/2, but the balance"]),
        (
            "hard",
            {"alpha": [1, 1, 2, 0]},
            ["α₃ = 2 > 0, but y₃f(x₃) = 3, so row 3 is not", "2 times"],
        ),
        ("hard", {"alpha": "1/2,1/2,1,0", "beta": [1, 1]}, ["gives β₂ = −1", "sign of β₂"]),
        ("hard", {"beta": [-1, 1], "beta0": 1}, ["y₁f(x₁) = −1", "classes were swapped"]),
        ("hard", {"beta": [1, -1], "beta0": 1}, ["sign of β₀ is flipped"]),
        ("hard", {"beta": [2, -2], "beta0": -2}, ["No row is on the margin", "β and β₀ by 2."]),
        ("hard", {"beta": [0.71, -0.71], "beta0": -0.71}, ["not scaled", "by 0.71"]),
        ("hard", {"beta": [2, -1], "beta0": -3}, ["objective is 5/2, and the optimum is 1."]),
        ("hard", {"alpha": "5/18 1/3 1/2 1/9"}, ["y₃f(x₃) = 1/3", "optimal for C = 1/2"]),
        ("hard", {"alpha": [0, 0, 0, 0]}, ["Row 3 needs β₀ ≥ 1"]),
        ("soft", {"alpha": "1/2,1/2,1,0"}, ["α₃ = 1 is above C = 1/2", "the hard margin"]),
        ("soft", {"alpha": "1/8,1/8,1/4,0"}, ["α₃ = 1/4 < C = 1/2", "needs α = C"]),
        (
            "soft",
            {"alpha": [0.27, 0.33, 0.5, 0.11]},
            ["α₁ = 0.27, but the KKT conditions give 5/18"],
        ),
        ("soft", {"beta": ["0.70", "-0.67"]}, ["β₁ = 0.70,"]),  # 0.7 would be right
        ("soft", {"beta": ["0.67", "-0.670"]}, ["β₂ = −0.670,"]),
        ("hard", {"beta": [2, -2]}, ["Take β₀ = −1, since no", "β has the right direction"]),
        ("hard", {"alpha": "1/2,1/2,0,1"}, ["This α puts row 1 on the margin"]),
        ("square", {"alpha": "1/2,0,0,1/2"}, ["y₂f(x₂) = −1"]),  # though each is in its range
        ("line", {"beta0": "0.53"}, ["α₄ = 1/100 > 0, but y₄f(x₄) = 1.01"]),
        ("nu", {"alpha": "1/8,1/4,1/4,0"}, ["a constraint is −α₁ − α₂ + α₃ + α₄ = 0"]),
        ("nu", {"alpha": "1/4,0,1/4,0"}, ["α₁ = 1/4, but the KKT conditions give 1/8"]),
        ("svr", {"beta": 1}, ["β₁ = 1, but the KKT conditions give 1/2"]),
    ],
)
def test_wrong_answers(markers, name, answer, reasons):
    verdict = markers[name].mark(**answer)
    assert (bool(verdict), verdict.decided) == (False, True)
    assert [reason for reason in reasons if reason not in str(verdict)] == [], verdict


def test_the_verdict_is_that_of_the_duality_gap():
    verdicts = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X, y = rng.integers(-1, 2, (6, 1 + seed % 2)), np.resize([1, 1, -1], 6)
        record = problems.dual(X, y, C=1)
        best, marker = exact(record), Marker(record)
        for _ in range(15):
            alpha, (i, j) = np.array(best.alpha), rng.choice(6, 2, replace=False)
            alpha[[i, j]] += F(int(rng.choice([-1, 1])), 8) * np.array(
                [1, int(-y[i] * y[j])], object
            )
            beta = (alpha * y.astype(object)) @ X.astype(object)
            feasible = alpha.min() >= 0 and alpha.max() <= 1
            verdict = marker.mark(alpha=alpha)
            assert verdict.right == (
                feasible and alpha.sum() - F(beta @ beta) / 2 == best.objective
            )
            assert "KKT conditions" not in str(verdict)  # one of them is named
            verdicts.append(verdict.right)
    assert 0 < sum(verdicts) < len(verdicts)


def test_decimals_for_a_kernel_that_has_no_fractions():
    record = problems.kernel_dual(*FOUR, kernels.Gaussian(0.5))
    solution = solve(record)
    assert mark(record, alpha=solution.alpha, beta0=solution.beta0)
    assert mark(record, alpha=[f"{alpha:.3f}" for alpha in solution.alpha])
    assert not mark(record, beta0=f"{solution.beta0 + 0.002:.3f}")
    with pytest.raises(ValueError, match="no beta to compare with"):
        mark(record, beta=[1, 1])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({}, "nothing to mark"),
        ({"alpha": [1, 2]}, "alpha has 2 numbers. Give 4"),
        ({"alpha": "1,,1,0"}, "alpha has an empty entry"),
        ({"beta": []}, "beta is empty"),
        *[({"beta0": bad}, "beta0 holds") for bad in ("one", "1/0", np.nan, np.inf, "1e999999999")],
    ],
)
def test_what_cannot_be_read(markers, answer, cause):
    with pytest.raises(ValueError, match=cause):
        markers["hard"].mark(**answer)


def test_a_mixed_number_is_not_misread_as_a_fraction(markers):
    with pytest.raises(ValueError, match="not a number"):
        markers["hard"].mark(beta0="1½")
