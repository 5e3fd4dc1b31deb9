"""The Python end of the conversation with the page, whatever carries it."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np

from . import saving
from .answer import Answer
from .choices import FORMULATIONS, KERNEL_CHOICES, OVERLAYS, SOLVERS
from .contours import STEPS
from .datasets import Dataset, lectures
from .scene import MAX_BYTES, MAX_POINTS, Scene

Reply = dict[str, object]

_FILES = {"csv": saving.as_csv, "script": saving.as_script}
_ASKS = "start", *_FILES, "picture", "report", *OVERLAYS


class Session:
    """Holds the newest scene, so that a reload finds it and a notebook can read it back."""

    def __init__(self, own: Dataset | None = None) -> None:
        self.datasets = ({"own": own} if own else {}) | lectures()
        name, first = next(iter(self.datasets.items()))
        start = Scene(name, _points(first), "soft_margin", "linear", 1.0, 1.0, "", [], first.frame)
        self.answer = Answer(replace(start, sigma=first.sigma))

    def replies(self, text: object) -> Iterator[str]:
        """Answer a request, which is JSON: {"id": …, "ask": …, "scene": …}.

        "start" asks for the menus and the last scene, and "csv" and "script" for a file. "picture",
        "report" or an overlay's name asks for that part of the answer; the picture always comes
        first, since the eye follows it. Each reply repeats the id, and the last says "done".
        """
        request: Reply = {}
        try:
            request = _parsed(text)
            for reply in self._replies(request):
                yield json.dumps({"id": request.get("id")} | reply, allow_nan=False)
        except ValueError as error:
            yield json.dumps({"id": request.get("id"), "refusal": str(error), "done": True})

    def _replies(self, request: Reply) -> Iterator[Reply]:
        ask = request.get("ask")
        if ask == "start":
            yield {"scene": asdict(self.answer.scene), "menus": self._menus(), "done": True}
            return
        if not isinstance(ask, str) or ask not in _ASKS:
            raise ValueError(f"ask must be one of {', '.join(_ASKS)}.")
        scene = Scene.from_page(request.get("scene"), self.datasets)
        if ask in _FILES:
            yield {"file": _FILES[ask](scene, self.datasets[scene.dataset]), "done": True}
            return
        moved = scene != self.answer.scene
        self.answer = answer = Answer(scene) if moved else self.answer
        yield {
            "picture": answer.picture(hurried=moved and ask != "report"),
            "done": ask == "picture",
        }
        if ask != "picture":
            part = answer.report() if ask == "report" else answer.overlay(ask)
            yield {"part": part, "done": True}

    def _menus(self) -> Reply:
        return {
            "datasets": {
                name: {
                    "title": dataset.title,
                    "axes": dataset.axes,
                    "classes": dataset.classes,
                    "frame": dataset.frame,
                    "scene": {"points": _points(dataset), "sigma": dataset.sigma}
                    | dataset.settings,
                }
                for name, dataset in self.datasets.items()
            },
            "formulations": {
                name: {"title": form.title, "price": form.price, "takesKernel": form.takes_kernel}
                for name, form in FORMULATIONS.items()
            },
            "kernels": {name: {"title": kernel.title} for name, kernel in KERNEL_CHOICES.items()},
            "overlays": OVERLAYS,
            "solvers": SOLVERS,
            "steps": STEPS,
            "maxPoints": MAX_POINTS,
        }


def _parsed(text: object) -> Reply:
    if not isinstance(text, str) or len(text) > MAX_BYTES:
        raise ValueError(f"A request must be text of at most {MAX_BYTES:,} bytes.")
    try:
        request = json.loads(text)
    except (ValueError, RecursionError):
        request = None
    if not isinstance(request, dict) or not isinstance(request.get("id"), str):
        raise ValueError("A request must be a JSON object, with a string for its id.")
    return request


def _points(dataset: Dataset) -> list[list[float]]:
    rows: list[list[float]] = np.column_stack([dataset.X, dataset.y]).tolist()
    return rows
