"""Mail addresses in the one form in which they are compared."""

from email.utils import getaddresses


def sole_address(header: str) -> str:
    """The address in a header, or "" unless there is exactly one: a second could pass for the sender."""
    try:
        addresses = [address for _, address in getaddresses([header]) if "@" in address]
    except RecursionError:  # comments nested a thousand deep
        return ""
    if len(addresses) != 1:
        return ""
    local, _, domain = addresses[0].rpartition("@")
    return f"{local.lower()}@{normal_domain(domain)}"


def normal_domain(domain: str) -> str:
    """Lower case, with an international name in its xn-- form."""
    domain = domain.strip().rstrip(".").lower()
    try:
        return domain.encode("idna").decode()
    except UnicodeError:
        return domain
