"""Markdown as Jupyter reads it, with formulas typeset as MathML, which needs no script."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from html import escape, unescape
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt

FORMULA = re.compile(
    r"""
    (?P<code> ^[ ]*(?P<fence>```+|~~~+) .*? ^[ ]*(?P=fence)
        | (?P<ticks>`+) (?:(?!\n\n).)+? (?P=ticks) | \\\\?\$ )
    | \$\$ (?P<block>.+?) \$\$
    | (?P<environment> \\begin\{(?P<name>[a-z]+\*?)\} .+? \\end\{(?P=name)\} )
    | \$ (?P<inline> (?:\\.|(?!\n\n)[^$`\\])+ ) \$ (?!\d)  # "$5 or $10" is money.
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
PLACEHOLDER = re.compile("\ue003(\\d+)\ue003")
VERBATIM = re.compile(r"(<code.*?</code>|<[^>]*>)", re.DOTALL)


@lru_cache(1024)
def mathml(latex: str, block: bool = False) -> str:
    """A formula as MathML. One that cannot be read is shown as it was typed.

    >>> "<msup><mi>x</mi><mn>2</mn></msup>" in mathml("x^2")
    True
    """
    source = re.sub(r"\\(begin|end)\{equation\*?\}|(?<=\n)>", "", latex)
    source = re.sub(r"(\\(?:begin|end))\{(?:align|aligned|eqnarray\*?)\}", r"\1{align*}", source)
    try:
        root = convert_to_element(source.strip(), display="block" if block else "inline")
    except Exception:  # The converter's errors have no common root.
        return f"<code>{escape(latex)}</code>"
    del root.attrib["xmlns"]
    for element in root.iter():
        element.text = element.text and unescape(element.text)
    markup = ElementTree.tostring(root, encoding="unicode", method="html")
    return f'<span class="pt-formula">{markup}</span>' if block else markup


def parser(html: bool) -> MarkdownIt:
    """A new parser. `html` says whether tags in the text are kept, or shown as text."""
    return MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"])


def with_formulas(render: Callable[[str], str], text: str) -> str:
    """`render(text)`, with the formulas lifted out first so that Markdown cannot mangle them."""
    found: list[re.Match[str]] = []

    def lift(match: re.Match[str]) -> str:
        if code := match["code"]:
            return r"\$" if code == r"\\$" else code
        found.append(match)
        return f"\ue003{len(found) - 1}\ue003"

    def typeset(placeholder: re.Match[str]) -> str:
        match = found[int(placeholder[1])]
        latex = match["inline"] or match["block"] or match["environment"]
        return mathml(latex, block=not match["inline"])

    def as_typed(placeholder: re.Match[str]) -> str:
        return escape(found[int(placeholder[1])][0])

    pieces = VERBATIM.split(render(FORMULA.sub(lift, text.replace("\ue003", ""))))
    return "".join(PLACEHOLDER.sub(as_typed if i % 2 else typeset, p) for i, p in enumerate(pieces))


def inline_html(text: str) -> str:
    """A line of Markdown, with any tags in it kept as text."""
    return with_formulas(_strict().renderInline, text)


@cache
def _strict() -> MarkdownIt:
    return parser(html=False)
