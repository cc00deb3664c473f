"""A page's content: what it shows besides its frame, which is its header, title, menus and footer.

It is read from the HTML here, and by a script for a page that a browser draws.
"""

import json
from html.parser import HTMLParser

_FRAME_TAGS = ("header", "nav", "footer", "aside", "h1")
_FRAME_NAMES = (  # as a role, an id or a class
    *("banner", "navigation", "contentinfo", "header", "nav", "navbar", "topbar", "sidebar", "footer"),
    *("site-header", "app-header", "page-header", "site-footer", "app-footer"),
)
_UNSEEN_TAGS = ("title", "script", "style", "noscript", "template")
_VOID_TAGS = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr")
_SELECTOR = ",".join(
    [*_FRAME_TAGS, *_UNSEEN_TAGS, *(f"[role={name}],#{name},.{name}" for name in _FRAME_NAMES)]
)

CONTENT_FUNCTION = f"""() => {{
    const texts = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    let content = "";
    while (content.length < 1000 && texts.nextNode()) {{
      const {{ parentElement: parent, data }} = texts.currentNode;
      if (data.trim() && !parent.closest({json.dumps(_SELECTOR)}) && parent.getClientRects().length)
        content += data.trim() + " ";
    }}
    return content;
  }}"""


def content_of(page: str) -> str:
    reader = _Reader()
    reader.feed(page)
    reader.close()
    return " ".join(reader.texts)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._left_out: list[str] = []  # the frame's element, once for each of its kind that is open

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        names = " ".join(value or "" for name, value in attrs if name in ("role", "id", "class")).split()
        is_frame = tag in (*_FRAME_TAGS, *_UNSEEN_TAGS) or any(name in _FRAME_NAMES for name in names)
        if tag not in _VOID_TAGS and (tag in self._left_out or (is_frame and not self._left_out)):
            self._left_out.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._left_out:
            self._left_out.pop()

    def handle_data(self, data: str) -> None:
        if not self._left_out:
            self.texts.append(data)
