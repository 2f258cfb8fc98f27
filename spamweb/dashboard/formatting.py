"""Template filters, available in every template."""

from datetime import datetime
from email.utils import parseaddr

from django import template
from django.utils import dateformat, timezone
from django.utils.html import format_html

register = template.Library()

_VERDICTS = {"inbox": "Inbox", "quarantine": "Held", "junk": "Junk"}


@register.filter
def percent(fraction: float | None, places: int = 1) -> str:
    """Never 0% or 100% for what is not."""
    if fraction is None:
        return "n/a"
    step = 10 ** -(places + 2)
    if 0 < fraction < step:
        return f"<{step:.{places}%}"
    return f">{1 - step:.{places}%}" if 1 - step < fraction < 1 else f"{fraction:.{places}%}"


@register.filter
def auc(figures: dict[str, float]) -> str:
    return f"{1 - figures['one_minus_auc']:.5f}"


@register.filter
def cut_off(fraction: float) -> str:
    return f"{100 * fraction:.6g}%"


@register.filter
def verdict(outcome: str) -> str:
    return _VERDICTS[outcome]


@register.filter
def display_name(from_header: str) -> str:
    return parseaddr(from_header[:300])[0]


@register.filter
def when(moment: datetime) -> str:
    """As short as tells it apart."""
    local, today = timezone.localtime(moment), timezone.localdate()
    return _time(local, "H:i" if local.date() == today else "j M" if (today - local.date()).days < 300 else "j M Y")


@register.filter
def exactly(moment: datetime) -> str:
    return _time(timezone.localtime(moment), "j M Y, H:i")


def _time(local: datetime, form: str) -> str:
    return format_html('<time datetime="{}">{}</time>', local.isoformat("T", "seconds"), dateformat.format(local, form))
