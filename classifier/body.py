"""What a mail app would display of a message's parts."""

import re
from collections.abc import Iterator

from classifier.decoding import decode
from classifier.headers import first
from classifier.html import MAX_MARKUP_CHARS, MAX_TAGS, Page, read_html
from classifier.mime import Part
from classifier.padding import MAX_TEXT_CHARS, condense, is_blank

MAX_LINKS = 1_000

_DISPLAYED = ("text/plain", "text/html")
_URL = re.compile(r"[hH](?i:ttps?)://[^\s<>\"]+")  # ignoring the first letter's case would slow the search
_META_CHARSET = re.compile(rb"<meta[^<>]+charset=[\"']?([\w-]+)", re.IGNORECASE)
_STARTS_AS_HTML = re.compile(r"\s*<(?:!doctype|html|body)", re.IGNORECASE)


def read_body(root: Part, charset: str) -> Page:
    """`charset` is for the parts that name none."""
    # The message proper goes first, so that attachments cannot crowd it out.
    shown = sorted(_shown(root), key=_is_attachment) if root.children else [root] * root.is_text
    pages = list(_pages(shown, charset))
    if all(is_blank(page.text) for page in pages):  # an empty HTML form must not blank the plain one
        read = set(map(id, shown))
        pages += _pages([part for part in root.walk() if part.is_text and id(part) not in read], charset)
    texts = [page.text for page in pages if page.text]
    return Page(
        texts[0] if len(texts) == 1 else condense("\n\n".join(texts)),
        "".join(page.markup for page in pages)[:MAX_MARKUP_CHARS],
        list(dict.fromkeys(link for page in pages for link in page.links))[:MAX_LINKS],
        next((page.excess for page in pages if page.excess), ""),
    )


def _shown(part: Part) -> Iterator[Part]:
    if part.is_text:
        yield part
    children = [list(_shown(child)) for child in part.children]
    if part.type == "multipart/alternative":
        # Some apps show the HTML form and some the last, so no harmless form can front for either.
        html = [number for number, leaves in enumerate(children) if any(leaf.type == "text/html" for leaf in leaves)]
        children = [leaves for leaves in children[max(html, default=0) :] if not all(map(_is_attachment, leaves))]
    for leaves in children:
        yield from leaves


def _is_attachment(part: Part) -> bool:
    return part.type not in _DISPLAYED or first(part.fields, "content-disposition").lstrip()[:6].lower() == b"attach"


def _pages(parts: list[Part], charset: str) -> Iterator[Page]:
    """Once the parts have had one part's worth of work, the rest are read as one."""
    tags = chars = 0
    rest: dict[bool, list[str]] = {}
    for part in parts:
        source = _source(part, charset)
        is_html = part.type == "text/html" or (
            part.type.startswith("multipart/") and bool(_STARTS_AS_HTML.match(source))
        )
        if tags > MAX_TAGS // 4 or chars > 10 * MAX_TEXT_CHARS:
            rest.setdefault(is_html, []).append(source)
            continue
        tags += source.count("<") if is_html else 0
        chars += len(source)
        yield _page(source, is_html)
    for is_html, sources in rest.items():
        yield _page("\n\n".join(sources), is_html)


def _source(part: Part, usual_charset: str) -> str:
    body, charset = part.body(), part.charset
    if not charset and part.type == "text/html" and (meta := _META_CHARSET.search(body, 0, 2_000)):
        charset = "" if meta[1].lower().startswith((b"utf", b"unicode")) else meta[1].decode()
    return decode(body, charset or usual_charset)


def _page(source: str, is_html: bool) -> Page:
    if is_html:
        page = read_html(source)
        return page._replace(text=condense(page.text))
    text = condense(source.replace("\r\n", "\n"))
    return Page(text, "", _URL.findall(text) if "://" in text else [])
