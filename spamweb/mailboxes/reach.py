"""Which addresses an account may reach. Otherwise any user could knock on the server's own network."""

import socket
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from django.conf import settings

from spamweb.mailboxes.models import Account
from spamweb.mailboxes.trouble import CannotConnect

_NAT64 = IPv6Network("64:ff9b::/96")


def addresses(account: Account) -> list[str]:
    """Connect to these and not to the name, which could resolve elsewhere a moment later."""
    found = [str(info[4][0]) for info in socket.getaddrinfo(account.host, account.port, type=socket.SOCK_STREAM)]
    privileged = account.by_operator or account.user.is_staff or account.host in settings.PRIVATE_IMAP_HOSTS
    if not privileged and not all(map(is_public, found)):
        raise CannotConnect(
            "host",
            f"{account.host} is on this machine or a private network. Only an admin may connect to it, "
            "or allow it for everyone with SPAMWEB_PRIVATE_IMAP_HOSTS.",
        )
    return found


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return False
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast and not address.is_reserved
