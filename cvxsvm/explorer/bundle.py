"""The files of page/ as one JavaScript module, which is all that a notebook widget can load."""

import json
from importlib.resources import files

from ..plot import style
from .choices import OVERLAYS

_SCRIPTS = "drawing", "link", "store", "plane", "gestures", "chart", "panel", "controls", "main"


def read(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")


def module() -> str:
    """The scripts share one scope, and find the markup, with the gallery's colours, in MARKUP."""
    colors = {"negative": style.BLUE, "negative-on-dark": style.SKY, "positive": style.ORANGE}
    colors |= {name: style.LOSS_COLORS[name] for name in OVERLAYS}
    variables = "".join(f"--{name}: {color};" for name, color in colors.items())
    markup = f"<style>:host {{{variables}}}\n{read('style.css')}</style>{read('layout.html')}"
    scripts = (read(f"{name}.js") for name in _SCRIPTS)
    return "\n".join([f"const MARKUP = {json.dumps(markup)};", *scripts])
