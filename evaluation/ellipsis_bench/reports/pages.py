"""Fill a page's template. A page holds its style, script and figures, and escapes all text."""

import re
from base64 import b64encode
from typing import Any

import jinja2
from markupsafe import Markup

from ellipsis_bench.reports import tables
from ellipsis_bench.reports.citation import methods_sentence
from ellipsis_bench.tasks.views import NO_TEXT
from ellipsis_bench.version import __version__

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ellipsis_bench.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": vars}


def size_text(parameters: int | None) -> str:
    if parameters is None:
        return tables.MISSING
    if parameters >= 999_500_000:
        return f"{parameters / 1e9:.3g}B"
    return f"{parameters / 1e6:.3g}M"


def _inline(svg: bytes) -> Markup:
    """A figure as part of the page, so that a filter can hide a model. Its text is escaped."""
    drawing = svg[svg.index(b"<svg") :].decode()
    return Markup(re.sub(r'<g id="models-([\d-]+)"', r'<g data-models="\1"', drawing))


def page(template: str, **context: Any) -> bytes:
    shared = {
        "version": __version__,
        "no_text": NO_TEXT,
        "text": tables.text,
        "interval": tables.interval,
        "methods_sentence": methods_sentence,
        "size_text": size_text,
        "inline": _inline,
        "base64": lambda content: b64encode(content).decode(),
    }
    return TEMPLATES.get_template(template).render(shared | context).encode()
