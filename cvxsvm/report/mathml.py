"""Running text and formulas as HTML with MathML, which browsers typeset themselves."""

import html
import re
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element

from .document import Equations, Inline, parts_of
from .formula import Math

_DELIMITER_SIZE = re.compile(r"\\[Bb]igg?[lr]?(?![a-z])")  # the converter misreads what follows
_FUNCTION_NAME = re.compile(r"\\(log|exp)(?![a-z_^])")  # and sets no space around these


def as_mathml(content: Inline | Equations) -> str:
    """Print running text, or equations as two `span`s a row: the label, then the formula.

    Browsers break no lines inside MathML, so each term of a sum is an element of its own.
    """
    if isinstance(content, Equations):
        cells = []
        for row in content.rows:
            first, *rest = row.terms
            cells += [row.label, [first, *(Math("", "{}") + term for term in rest)]]
        return "".join(f"<span>{as_mathml(cell)}</span>" for cell in cells)
    return "".join(
        _element(part) if isinstance(part, Math) else html.escape(part)
        for part in parts_of(content)
        if part
    )


def _element(formula: Math) -> str:
    latex = _FUNCTION_NAME.sub(r"\\,\\\1\\,", _DELIMITER_SIZE.sub("", formula.latex))
    element = convert_to_element(latex)
    for node in element.iter():
        node.text = node.text and html.unescape(node.text)  # the converter stores entities
        if node.tag == "mo":  # a browser would stretch every bracket to the height of the line
            node.attrib.setdefault("stretchy", "false")
            if node.text in ("|", "‖"):  # and space a bar as if it were an operator
                node.attrib.update(lspace="0", rspace="0")
    return ElementTree.tostring(element, encoding="unicode")
