"""An HTML part, split into what a reader sees and how it is built."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

# Building a tree takes quadratic time in its depth.
MAX_TAGS = 20_000

_TAG = re.compile(r"<[a-zA-Z][^<>]*>")
_BLOCKS = "br,p,div,tr,td,th,li,dt,dd,h1,h2,h3,h4,h5,h6,hr,pre,blockquote,center,table,option"
_UNSEEN = ["head", "title", "script", "style", "template"]
_SPACES = re.compile(r"[^\S\n]+")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Page(NamedTuple):
    text: str
    markup: str
    links: list[str]


def read_html(source: str) -> Page:
    source = "<".join(source.split("<", MAX_TAGS)[:MAX_TAGS])
    tree = LexborHTMLParser(source)
    links = [link for node in tree.css("a[href]") if (link := (node.attrs["href"] or "").strip())]
    tree.strip_tags(_UNSEEN, recursive=True)
    for block in tree.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    text = _BLANK_LINES.sub("\n\n", _SPACES.sub(" ", tree.text()))
    return Page(text.replace("\n ", "\n").strip(), "".join(_TAG.findall(source)), links)
