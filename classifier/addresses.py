"""Mail addresses in the one form in which they are compared."""

from email.utils import getaddresses


def addresses(header: str) -> list[str]:
    try:
        parts = [address.rpartition("@") for _, address in getaddresses([header]) if "@" in address]
    except RecursionError:  # comments nested a thousand deep
        return []
    return [f"{local.lower()}@{normal_domain(domain)}" for local, _, domain in parts]


def sole_address(header: str) -> str:
    """The address in a header, or "" unless there is exactly one: a second could pass for the sender."""
    found = addresses(header)
    return found[0] if len(found) == 1 else ""


def normal_domain(domain: str) -> str:
    """Lower case, with an international name in its xn-- form."""
    domain = domain.strip().rstrip(".").lower()
    try:
        return domain.encode("idna").decode()
    except UnicodeError:
        return domain
