"""What the large providers need, found from an address."""

from typing import NamedTuple


class Provider(NamedTuple):
    name: str
    domains: str  # one that ends in a dot stands for every country's
    host: str
    steps: tuple[str, ...]
    port: int = 993
    security: str = "tls"
    oauth: str = ""
    takes_passwords: bool = True


PROVIDERS = {
    "gmail": Provider(
        "Gmail",
        "gmail.com googlemail.com",
        "imap.gmail.com",
        (
            "In your Google Account, under Security, switch on 2-Step Verification.",
            "Search that account's settings for App passwords, and create one.",
            "Enter that password below. Mail that spamweb moves to Spam is also reported to Google.",
        ),
        oauth="google",
    ),
    "outlook": Provider(
        "Outlook",
        "outlook. hotmail. live. msn.com",
        "outlook.office365.com",
        (
            "In Outlook's settings, under Mail, let devices and apps use IMAP.",
            "Sign in with Microsoft, which takes neither passwords nor app passwords over IMAP.",
        ),
        oauth="microsoft",
        takes_passwords=False,
    ),
    "fastmail": Provider(
        "Fastmail",
        "fastmail.",
        "imap.fastmail.com",
        ("In Settings, under Privacy & Security, create an app password for IMAP.", "Enter that password below."),
    ),
    "icloud": Provider(
        "iCloud",
        "icloud.com me.com mac.com",
        "imap.mail.me.com",
        (
            "In your Apple Account, under Sign-In and Security, create an app-specific password.",
            "Enter that password below. If it is refused, try just the part before the @ as the login.",
        ),
    ),
    "yahoo": Provider(
        "Yahoo",
        "yahoo. ymail.com rocketmail.com",
        "imap.mail.yahoo.com",
        ("On Yahoo's Account Security page, generate an app password.", "Enter that password below."),
    ),
    "proton": Provider(
        "Proton Mail",
        "proton.me protonmail.com protonmail.ch pm.me",
        "127.0.0.1",
        (
            "Run Proton Mail Bridge on the same machine as spamweb, and sign in there.",
            "Enter the port and password that Bridge shows, not your Proton password.",
            "Bridge signs its own certificate. spamweb shows you its fingerprint, and then trusts that one alone.",
        ),
        port=1143,
        security="starttls",
    ),
}


def for_address(address: str) -> Provider | None:
    domain = address.strip().lower().rpartition("@")[2]
    name, _, ending = domain.partition(".")
    # Only com, fr, co.uk and the like: live.example.org is somebody else.
    is_national = len(ending.removeprefix("co.").removeprefix("com.")) == 2 or ending == "com"
    wanted = {domain, f"{name}."} if is_national else {domain}
    return next((provider for provider in PROVIDERS.values() if wanted & set(provider.domains.split())), None)
