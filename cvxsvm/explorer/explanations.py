"""Why a scene has no classifier, in the lectures' terms."""

from dataclasses import dataclass, field

from .. import IndefiniteKernelError, NotSeparableError
from .scene import Scene


@dataclass(frozen=True)
class Explanation:
    title: str
    text: str
    primal: str = "not solved"  # what stands in place of each value
    dual: str = "not solved"
    remedy: str = ""  # the words on a button,
    settings: dict[str, str] = field(default_factory=dict)  # and what it changes


def explained(scene: Scene, error: Exception) -> Explanation:
    if not scene.points:
        return Explanation(
            "No points yet",
            "A classifier is learnt from points xᵢ with labels yᵢ = ±1. "
            "Click or tap the plane to add some of each class.",
        )
    if len(set(scene.y)) == 1:
        return Explanation(
            "Only one class",
            "There is nothing to separate: β = 0 and a large enough β₀ get every point right. In "
            "the dual, Σ αᵢyᵢ = 0 then forces every αᵢ to 0. Add a point of the other class.",
        )
    if isinstance(error, NotSeparableError):
        where = "" if scene.kernel_function is None else " in this kernel's feature space"
        widest = "The widest margin is 0" if scene.formulation == "max_margin" else ""
        return Explanation(
            "Not separable",
            f"No hyperplane{where} has every point on its own side. "
            f"{widest or 'The primal is infeasible, and the dual is unbounded'}. "
            "The soft margin lets a point fall short by a slack ξᵢ, at the price C.",
            *(("no margin", "no margin") if widest else ("infeasible", "unbounded")),
            remedy="Use the soft margin",
            settings={"formulation": "soft_margin"},
        )
    if isinstance(error, IndefiniteKernelError):
        finding = str(error).partition(". ")[0]  # the rest is advice for programs
        return Explanation(
            "An indefinite kernel",
            f"{finding}. A kernel must be an inner product, K(x, z) = h(x)ᵀh(z), and then no "
            "eigenvalue is negative. Here no features h exist, so there is no primal either.",
            "no such h",
            "not convex",
            remedy="Use the Gaussian kernel",
            settings={"kernel": "gaussian"},
        )
    if scene.solver:
        remedy = "Choose the solver automatically"
        return Explanation("No answer", str(error), remedy=remedy, settings={"solver": ""})
    return Explanation("No answer", str(error))
