"""One short recipe per figure, in the lectures' order."""

from pathlib import Path

from ..plot.saving import picture
from . import beyond, kernels, lecture_b, losses, margins
from .registry import Recipe

PARTS = {
    "Lecture A": [losses, margins, kernels],
    "Lecture B": [lecture_b],
    "Beyond the lectures": [beyond],
}
CHAPTERS = {
    title: [r for module in modules for r in vars(module).values() if isinstance(r, Recipe)]
    for title, modules in PARTS.items()
}
RECIPES = {recipe.name: recipe for recipes in CHAPTERS.values() for recipe in recipes}


def save(name: str, path: Path) -> None:
    with picture(path, RECIPES[name].size) as figure:
        RECIPES[name].draw(figure)
