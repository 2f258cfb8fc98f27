"""Template filters, available in every template."""

from django import template

register = template.Library()


@register.filter
def percent(fraction: float, places: int = 1) -> str:
    return f"{fraction:.{places}%}"
