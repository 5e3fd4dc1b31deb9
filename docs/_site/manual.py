"""A Sphinx extension, so that the pages and docstrings can be written for their plain readers.

It takes the sidebar from the README's table of pages, typesets formulas as MathML, which needs no
script and no network, and keeps the mathematics in docstrings from being read as markup.
"""

import itertools
import re

from docutils import nodes
from pygments.lexers import TextLexer
from sphinx.util import logging

from cvxsvm.report import Math, as_mathml

_PAGE = re.compile(r"\[([^\]]+)\]\(([^)#]+)\.md\)")
_LINK = re.compile(r"\[([^\]]+)\]\(([^)#:]+)\)")
_ALIGNED = re.compile(r"\\(begin|end)\{aligned\}")
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_MARKUP_OUTSIDE_CODE = re.compile(r"(`[^`]*`)|([*|])")
_SECTION_RULE = re.compile(r"-{3,}$")


def setup(app):
    app.connect("source-read", add_sidebar)
    app.connect("source-read", unlink_folders)
    app.connect("autodoc-process-docstring", protect_mathematics, priority=100)  # before numpydoc
    app.add_html_math_renderer("mathml", (typeset, None), (typeset, None))
    app.add_lexer("csv", TextLexer)
    return {"parallel_read_safe": True}


def add_sidebar(app, page, source):
    """Give the README one hidden table of contents for each row of its table of pages."""
    if page != app.config.root_doc:
        return
    for row in source[0].partition("## The manual")[2].splitlines():
        if row.startswith("|") and (pages := _PAGE.findall(row)):
            caption = row.split("|")[1].strip()
            entries = "\n".join(f"{title} <{path}>" for title, path in pages)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n"


def unlink_folders(app, page, source):
    """A link to a folder works in the repository. On the site, only its text is left."""
    folder = (app.srcdir / page).parent
    source[0] = _LINK.sub(lambda link: link[1 if (folder / link[2]).is_dir() else 0], source[0])


def typeset(translator, node):
    latex = _ALIGNED.sub(r"\\\1{align*}", node.astext())  # the converter knows only the latter
    formula = as_mathml(Math(latex, latex))
    for command in _COMMAND.findall(formula):  # the converter prints what it does not know
        logging.getLogger(__name__).warning("%s cannot be typeset", command, location=node)
    if isinstance(node, nodes.math_block):
        displayed = formula.replace('display="inline"', 'display="block"', 1)
        formula = f'<div class="formula">{displayed}</div>'
    translator.body.append(formula)
    raise nodes.SkipNode


def protect_mathematics(app, what, name, thing, options, lines):
    """Keep the layout of displayed formulas, and let α* and |x| stand for themselves."""
    protected, in_description = [], True
    for is_text, run in itertools.groupby(lines, lambda line: bool(line.strip())):
        paragraph = list(run)
        in_description &= not any(map(_SECTION_RULE.match, paragraph))
        if not is_text or paragraph[0].lstrip().startswith(">>>"):
            protected += paragraph
        elif in_description and paragraph[0].startswith(("minimise ", "maximise ", "    ")):
            protected += [".. code-block:: text", "", *(f"    {line}" for line in paragraph)]
        else:
            protected += [_MARKUP_OUTSIDE_CODE.sub(_escaped, line) for line in paragraph]
    lines[:] = protected


def _escaped(match):
    code, sign = match.groups()
    return code or "\\" + sign
