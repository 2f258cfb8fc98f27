"""An HTML part, split into what a reader sees and how it is built. Hidden elements count for neither."""

import re
from collections import defaultdict
from html import unescape
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from classifier.padding import condense
from classifier.visibility import Look, restyle

# Building a tree takes quadratic time in its depth, and in a tag's attributes. Past these, tags are only stripped.
MAX_TAGS = 20_000
MAX_WORDS = 40_000  # of the source: any of them could be an attribute
MAX_MARKUP_CHARS = 2_000
_ENOUGH_TEXT = 2_000  # with this much seen before a limit, what follows cannot hide the message

_BLOCKS = frozenset("br p div tr td th li dt dd h1 h2 h3 h4 h5 h6 hr pre blockquote center table option".split())  # noqa: SIM905
_UNSEEN = frozenset({"head", "title", "script", "style", "template", "-comment", "-doctype"})
_AS_STYLE = {"color": "color", "text": "color", "bgcolor": "background-color", "background": "background-image"}
_STYLING = frozenset({*_AS_STYLE, "style", "hidden"})
_TAG = re.compile(r"<[a-zA-Z/!][^<>]*>")
_WORDS = re.compile(rf"""(?:[^\s/"']*+[\s/"']++){{{MAX_WORDS}}}""")
_INLINE_DATA = re.compile(r";base64,(?:[A-Za-z0-9+/=]{60,}+\s*+)++")
_SIMPLE_SELECTOR = re.compile(r"[a-z0-9]*([.#][\w-]+)|[a-z0-9]+", re.IGNORECASE)
_SPACES = re.compile(r"[^\S\n](?:(?<! )|(?=[^\S\n]))[^\S\n]*+")  # but not a single plain one
_BLANK_LINES = re.compile(r"\n\s*\n")


class Page(NamedTuple):
    text: str
    markup: str
    links: list[str]
    excess: str = ""  # the limit that kept us from telling what a reader sees


def read_html(source: str) -> Page:
    source, rest = _within_limits(source)
    seen, hidden, markup, links = _walk(LexborHTMLParser(source))
    buried = rest and len(condense(seen)) < _ENOUGH_TEXT
    excess = f"more than {MAX_TAGS:,} tags or {MAX_WORDS:,} words of HTML before its text" if buried else ""
    # A page that seems to show nothing has probably outwitted us, so it is read whole.
    text = (seen if seen.strip() else hidden) + unescape(_TAG.sub(" ", rest))
    text = _BLANK_LINES.sub("\n\n", _SPACES.sub(" ", text))
    return Page(text.replace("\n ", "\n").strip(), markup, links, excess)


def _within_limits(source: str) -> tuple[str, str]:
    """The part to build a tree from, and the rest."""
    if len(source) < 2 * MAX_TAGS:
        return source, ""
    source = _INLINE_DATA.sub(";base64,", source)
    *head, rest = source.split("<", MAX_TAGS)
    end = len(source) - len(rest) - 1 if len(head) == MAX_TAGS else len(source)
    if words := _WORDS.match(source, 0, end):
        opened = source.rfind("<", 0, words.end())
        end = opened if opened > source.rfind(">", 0, words.end()) else words.end()
    return source[:end], source[end:]


def _walk(tree: LexborHTMLParser) -> tuple[str, str, str, list[str]]:
    sheet = _style_sheet(tree)
    seen, hidden, links = (list[str]() for _ in range(3))
    markup = ""
    open_elements: list[tuple[LexborNode, Look, bool]] = []  # each with the look around it, and whether it is a block
    node, look = tree.root, Look()
    while node is not None or open_elements:
        if node is None:
            node, look, is_block = open_elements.pop()
            if is_block:
                seen.append("\n")
        elif (tag := node.tag) == "-text":
            text = node.text_content or ""
            (seen if look.is_legible or text.isspace() else hidden).append(text)
        elif tag and tag not in _UNSEEN:
            attributes = node.attributes
            styled = sheet or not _STYLING.isdisjoint(attributes)
            if inner := restyle(look, _style(tag, attributes, sheet)[:2000]) if styled else look:
                if inner.is_legible and len(markup) <= MAX_MARKUP_CHARS:
                    markup += _opening_tag(tag, attributes)
                if tag == "a" and (link := (attributes.get("href") or "").strip()):
                    links.append(link)
                if is_block := tag in _BLOCKS:
                    seen.append("\n")
                open_elements.append((node, look, is_block))
                node, look = node.first_child, inner
                continue
            hidden.append(node.text(separator=" "))
        node = node.next
    return "".join(seen), " ".join(hidden), markup[:-1], links


def _opening_tag(tag: str, attributes: dict[str, str | None]) -> str:
    return "<" + " ".join([tag, *[f"{name}={(value or '')[:200]}" for name, value in attributes.items()]]) + ">"


def _style(tag: str, attributes: dict[str, str | None], sheet: dict[str, str]) -> str:
    """Declarations, with the strongest last."""
    parts = [f"{_AS_STYLE[name]}:{value}" for name, value in attributes.items() if name in _AS_STYLE and value]
    if "hidden" in attributes:
        parts.append("display:none")
    if sheet:
        classes = [f".{name}" for name in (attributes.get("class") or "").lower().split()[:20]]
        parts += [sheet[key] for key in (tag, *classes, f"#{attributes.get('id')}".lower()) if key in sheet]
    return ";".join([*parts, attributes.get("style") or ""]).strip(";")


def _style_sheet(tree: LexborHTMLParser) -> dict[str, str]:
    """Declarations by tag, .class or #id. Rules inside @media depend on the screen, so they hide nothing."""
    sheet: dict[str, str] = defaultdict(str)
    css = "".join(node.text() for node in tree.css("style"))[:100_000].replace("<!--", "")
    css = "".join(part.rpartition("*/")[2] for part in css.split("/*"))
    depth = 0
    for block in css.split("}"):
        selectors, _, declarations = block.partition("{")
        if depth == 0 and "{" not in declarations:
            for selector in selectors.lower().split(","):
                if simple := _SIMPLE_SELECTOR.fullmatch(selector.strip()):
                    key = simple[1] or simple[0]
                    sheet[key] = f"{sheet[key]};{declarations[:1000]}"[-1000:]
        depth = max(depth + block.count("{") - 1, 0)
    return sheet
