"""A first five minutes with cvxsvm. Run it with `make demo`, or `python examples/demo.py`."""

import os
import shutil
import subprocess
import sys
import textwrap

STEPS = [
    (
        "Read the problem",
        "Here is the soft-margin SVM from the slides, beside the CVXPY code that builds it.",
        "show soft_margin",
    ),
    (
        "Derive its dual",
        "These steps are worked out from that code alone. They would follow any change to it.",
        "derive soft_margin",
    ),
    (
        "Compare primal and dual",
        "Three forms of the SVM are each given to three solvers, on real data. By strong duality "
        "they all have one optimum. No solver is taken at its word: each answer is checked.",
        "compare",
    ),
    (
        "Draw the lectures' figures",
        "Every figure is computed afresh. These are four of them.",
        "figures loss-all hard-margin boundary-gaussian primal-vs-dual --out demo/figures",
    ),
    (
        "Benchmark the solvers",
        "This small run times each solver to the same checked accuracy, and writes a report.",
        "bench --quick --formulation soft_margin --formulation dual --out demo/benchmark",
    ),
]

WHAT_NEXT = """
What to try next
================
Look at the pictures in demo/figures, and the report demo/benchmark/report.md. Then activate the
environment with `{activate}`, and try these:

  cvxsvm explore                           drag points in a browser, and watch primal and dual
  cvxsvm derive svr                        the dual of support vector regression
  cvxsvm exercise --count 3 --out sheets   three exercises, each with its solution
  cvxsvm fit YOURS.csv --folds 5           train on a table of your own

The manual starts at docs/first-steps.md."""


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
    shutil.rmtree("demo/benchmark", ignore_errors=True)  # a benchmark would resume, not run again
    for number, (title, sentence, command) in enumerate(STEPS, 1):
        heading = f"{number}. {title}"
        print(f"\n{heading}\n{'=' * len(heading)}\n{textwrap.fill(sentence, 100)}")
        print(f"\n$ cvxsvm {command}\n")
        subprocess.run([sys.executable, "-m", "cvxsvm", *command.split()], check=True)
    environment = sys.prefix.removeprefix(os.getcwd() + os.sep)
    windows = sys.platform == "win32"
    activate = rf"{environment}\Scripts\activate" if windows else f". {environment}/bin/activate"
    print(WHAT_NEXT.format(activate=activate))


if __name__ == "__main__":
    main()
