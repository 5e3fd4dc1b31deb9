"""One short recipe per figure, in the lectures' order.

Recipes use the public API alone, so that `scripts` can copy one out. Their colours are the
style's: "C0", "C1" and "C2" are the classes', and "C5" is for emphasis.
"""

from . import a1_losses, a2_margins, a3_kernels, b1_kernels, b2_classes, c1_duality, c2_tuning
from .recipe import Recipe

_MODULES = {
    "Lecture A": [a1_losses, a2_margins, a3_kernels],
    "Lecture B": [b1_kernels, b2_classes],
    "Beyond the lectures": [c1_duality, c2_tuning],
}
CHAPTERS = {
    title: [r for module in modules for r in vars(module).values() if isinstance(r, Recipe)]
    for title, modules in _MODULES.items()
}
RECIPES = {recipe.name: recipe for recipes in CHAPTERS.values() for recipe in recipes}
