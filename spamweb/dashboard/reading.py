"""A message as it is safe to show."""

from typing import NamedTuple
from urllib.parse import urlsplit

import nh3
from selectolax.lexbor import LexborHTMLParser

from classifier.addresses import addresses, normal_domain
from classifier.authentication import Authentication, authentication
from classifier.decoding import decode
from classifier.mime import read_tree
from classifier.parsing import normalise, parse
from spamweb.corpus.models import Message
from spamweb.mailboxes.models import Move

MAX_CHARS = 20_000
MAX_LINKS = 50
# Building a tree takes quadratic time in its depth, and in a tag's attributes.
MAX_HTML_CHARS, MAX_TAGS, MAX_TAG_CHARS = 300_000, 5_000, 3_000

_LAYOUT = {
    "align",
    "valign",
    "width",
    "height",
    "bgcolor",
    "border",
    "cellpadding",
    "cellspacing",
    "colspan",
    "rowspan",
}
# None of these takes an address.
_STYLES = """color background-color font font-family font-size font-style font-weight line-height text-align
text-decoration text-transform vertical-align white-space display width max-width height border border-top border-bottom
border-left border-right border-radius border-collapse margin margin-top margin-bottom margin-left margin-right padding
padding-top padding-bottom padding-left padding-right"""
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map"} | {"font", "tfoot"},
    clean_content_tags={"script", "style", "title"},
    attributes={"*": {"style", "dir", *_LAYOUT}, "a": {"title"}, "img": {"alt"}, "font": {"color", "size", "face"}},
    filter_style_properties=set(_STYLES.split()),
    link_rel=None,
)


class Link(NamedTuple):
    host: str
    url: str


class Reading(NamedTuple):
    text: str
    is_cut: bool
    has_html: bool
    to: str
    reply_to: list[str]  # where that is not the sender
    proof: Authentication | None
    links: list[Link]
    more_links: int
    attachments: list[str]
    places: list[str]


def read(message: Message) -> Reading:
    mail = parse(message.content.raw)
    return Reading(
        text=mail.text[:MAX_CHARS],
        is_cut=len(mail.text) > MAX_CHARS,
        has_html=any(part.startswith("text/html") for part in mail.parts),
        to=mail.header("to"),
        reply_to=[address for address in addresses(mail.header("reply-to")) if address != mail.sender][:5],
        proof=authentication(mail),
        links=[Link(host_of(url), url) for url in mail.links[:MAX_LINKS]],
        more_links=len(mail.links[MAX_LINKS:]),
        attachments=[part for part in mail.parts if _is_attachment(part)][:20],
        places=_places(message),
    )


def sanitised_html(message: Message) -> str:
    """Without scripts, forms, live links or anything that loads. A link's title is where it led."""
    parts = read_tree(normalise(message.content.raw))[0].walk()
    source = "".join(decode(part.body()[:MAX_HTML_CHARS], part.charset) for part in parts if part.type == "text/html")
    tags = (piece.partition(">") for piece in source[:MAX_HTML_CHARS].split("<")[:MAX_TAGS])
    tree = LexborHTMLParser("<".join(tag[:MAX_TAG_CHARS] + end + text if end else tag for tag, end, text in tags))
    for link in tree.css("a"):
        link.attrs["title"] = host_of(link.attributes.get("href") or "")
    return _CLEANER.clean(tree.html or "")


def host_of(url: str) -> str:
    """Where a browser would go, whatever comes before an @ or resembles another alphabet."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))
    except ValueError:
        return "an invalid address"
    return normal_domain(parts.hostname[:300]) if parts.hostname else parts.scheme and f"{parts.scheme}:"


def _is_attachment(description: str) -> bool:
    kind, *rest = description.split(" ")
    return not kind.startswith(("text/", "multipart/")) or any("." in word for word in rest)


def _places(message: Message) -> list[str]:
    copies = message.copies.filter(gone=False)
    bound_for = dict(Move.objects.filter(copy__in=copies, state__in=Move.OPEN).values_list("copy", "target__name"))
    lying = copies.values_list("pk", "folder__name")
    return [f"{name}, on its way to {bound_for[pk]}" if pk in bound_for else name for pk, name in lying]
