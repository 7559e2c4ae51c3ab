"""The shell of every page that polyteach writes: one file that asks nothing of the network."""

import uuid
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

STATIC = Path(__file__).with_name("static")


class Link(NamedTuple):
    text: str
    href: str


class Navigation(NamedTuple):
    """A page's place in a site."""

    home: Link | None = None
    previous: Link | None = None
    next: Link | None = None


def page_html(
    title: str,
    body: str,
    *,
    contents: Sequence[Link] = (),
    navigation: Navigation | None = None,
    show_code: bool | None = None,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    allow_scripts: bool = True,
) -> str:
    """A whole page around `body`, which is HTML. The title and the links are plain text.

    `styles` and `scripts` are inlined, the scripts as modules. `show_code` is how the switch for
    code starts, or None for no switch. Without `allow_scripts` the browser runs none at all.

    >>> "<title>a &lt; b</title>" in page_html("a < b", "<p>Because.</p>")
    True
    """
    return _template().render(
        title=title,
        body=body,
        contents=contents,
        navigation=navigation or Navigation(),
        show_code=show_code,
        styles=[(STATIC / "page.css").read_text("utf-8"), *styles],
        scripts=[script.replace("</script", r"<\/script") for script in scripts],
        allow_scripts=allow_scripts,
    )


def write_atomically(path: str | Path, content: str | bytes) -> Path:
    """Write the whole file, or leave what was there. Its folder is made if need be."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return path


@cache
def _template() -> Any:
    source = (STATIC / "page.html").read_text("utf-8")
    return jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
