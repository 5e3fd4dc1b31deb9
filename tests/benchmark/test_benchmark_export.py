"""The MPS files, read back by a reader that shares no code with their writer."""

from collections import defaultdict
from pathlib import Path

import cvxpy as cp
import highspy
import numpy as np
import pandas as pd
import pytest

OWN = """
import cvxpy as cp
from cvxsvm.problems import Primal

def λ1(X, y, C=1.0):
    β, b = cp.Variable(X.shape[1], name="β ₁"), cp.Variable(name="β₀")
    loss = cp.sum(cp.pos(1 - cp.multiply(y, X @ β + b)))
    return Primal(cp.Problem(cp.Maximize(7 - cp.norm1(β) - C * loss), [β <= 0.5]), X, y, β, b)

def broken(X, y):
    raise KeyError("mine")
"""


def optimum_of(path):
    """Read free MPS, and solve it with Clarabel."""
    sections, section = defaultdict(list), ""
    for line in path.read_text("ascii").splitlines():
        if line.startswith(" "):
            sections[section].append(line.split())
        else:
            section = line.split()[0]
    assert set(sections) <= {"ROWS", "COLUMNS", "RHS", "BOUNDS", "QUADOBJ"}
    rows = {name: i for i, (_, name) in enumerate(sections["ROWS"])}
    columns = {n: j for j, n in enumerate(dict.fromkeys(line[0] for line in sections["COLUMNS"]))}
    n, senses = len(columns), np.array([sense for sense, _ in sections["ROWS"]])
    A, b, P = np.zeros((len(rows), n)), np.zeros(len(rows)), np.zeros((n, n))
    for column, row, value in sections["COLUMNS"]:
        A[rows[row], columns[column]] = value
    for _, row, value in sections["RHS"]:
        b[rows[row]] = value
    for i, j, value in sections["QUADOBJ"]:
        P[columns[i], columns[j]] = P[columns[j], columns[i]] = value
    low, high = np.zeros(n), np.full(n, np.inf)
    for kind, _, column, *value in sections["BOUNDS"]:
        side = high if kind == "UP" else low
        side[columns[column]] = -np.inf if kind in ("FR", "MI") else value[0]
    assert (senses[0], b[0], set(senses[1:]) <= {"E", "L"}) == ("N", 0, True)
    x, equal, less = cp.Variable(n, bounds=[low, high]), senses == "E", senses == "L"
    constraints = [A[equal] @ x == b[equal]] if equal.any() else []
    constraints += [A[less] @ x <= b[less]] if less.any() else []
    objective = cp.Minimize(cp.quad_form(x, cp.psd_wrap(P)) / 2 + A[0] @ x)
    return cp.Problem(objective, constraints).solve("CLARABEL")


def test_every_file_of_the_plan_solves_to_its_optimum(cli):
    printed = cli(
        "bench", "--export", "--quick", "--only", "*-30x5-*", "--out", "b", "--time-limit", 1
    )
    index = pd.read_csv("b/problems/index.csv").set_index("formulation")
    assert set(index.index) == {
        *[
            "soft_margin",
            "hinge",
            "dual",
            "kernel_dual",
            "hard_margin",
            "least_squares",
            "huberized",
            "svr",
        ]
    }
    assert "logistic. It is neither" in printed.err
    assert {path.name for path in Path("b/problems").iterdir()} == {*index.file, "index.csv"}
    for row in index.itertuples():
        assert optimum_of(Path("b/problems", row.file)) == pytest.approx(row.optimum, rel=1e-6)
    assert index.optimum["dual"] == pytest.approx(-index.optimum["soft_margin"], rel=1e-8)
    assert not Path("b/results.csv").exists()


@pytest.mark.usefixtures("quick_benchmarks")
def test_a_users_problems_are_added_to_the_index(cli, table):
    Path("mine.py").write_text(OWN, "utf-8")
    Path("b/problems").mkdir(parents=True)
    command = "bench", table.rename("größe, 1.csv"), "--export", "--out", "b", "-C", 2
    cli(*command, "--formulation=hard_margin")
    printed = cli(*command, "--formulation=mine.py:λ1", "--formulation=mine.py:broken", "--json")
    assert list(printed.json["left_out"].values()) == ["'mine'"]
    hard, own = pd.read_csv("b/problems/index.csv").itertuples()
    assert (hard.status, np.isnan(hard.optimum)) == ("infeasible", True)
    assert (own.family, own.C, own.kind, own.sign, own.offset) == ("größe, 1.csv", 2, "LP", -1, -7)
    assert own.file.isascii()
    assert optimum_of(Path("b/problems", own.file)) == pytest.approx(own.optimum, rel=1e-7)
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(f"b/problems/{own.file}")
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(own.optimum, rel=1e-9)


@pytest.mark.usefixtures("quick_benchmarks")
def test_files_differ_on_a_disk_that_ignores_case_and_an_older_index_is_kept(cli):
    Path("mine.py").write_text("from cvxsvm.problems import hinge as Hinge")
    Path("b/problems").mkdir(parents=True)
    header = "file,optimum,family,size,features,C,formulation,kind,variables,constraints,nonzeros"
    Path("b/problems/index.csv").write_text(
        f"{header},sign,offset,status,error,solver\nold.mps,1,f,3,2,1,dual,QP,3,1,9,1,0,optimal,0,X\n"
    )
    words = "bench", "--export", "--quick", "--only=*-30x5-*", "--out=b", "--seed=7"
    cli(*words, "--formulation=hinge", "--formulation=mine.py:Hinge")
    index = pd.read_csv("b/problems/index.csv")
    assert index.formulation.tolist() == ["dual", "hinge", "Hinge"]
    assert index.seed.tolist() == [0, 7, 7]
    assert index.file.str.lower().is_unique


def test_an_export_leaves_other_files_alone(cli):
    Path("problems").mkdir()
    Path("problems/index.csv").write_text("mine")
    words = "bench", "--export", "--quick", "--out", "."
    assert "not an export's" in cli(*words, fails=True).err
    assert Path("problems/index.csv").read_text() == "mine"
    assert "--solver has no meaning" in cli(*words, "--solver", "SCS", fails=True).err
