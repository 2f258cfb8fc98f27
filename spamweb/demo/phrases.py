"""What the demo's mail is made of. Every person and firm is made up."""

from typing import NamedTuple


class Genre(NamedTuple):
    senders: list[str]
    subjects: list[str]
    sentences: list[str]
    button: str = ""  # with one, the mail is HTML


def _genre(senders: str, subjects: str, sentences: str, button: str = "") -> Genre:
    return Genre(_items(senders), _items(subjects), _items(sentences), button)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split("|")]


FRIENDS = _genre(
    """Maya Okafor <maya@okafor.example> | Tom Lindqvist <tom.l@postbox.example> | Dad <george@harbour.example>
    | Priya Nair <priya@postbox.example> | Søren Bach <soren@bach.example> | Lucía Vega <lucia@vega.example>""",
    """Dinner on {day}? | Photos from the weekend | Re: the allotment | Lift to choir on {day} | That book I mentioned
    | Re: summer plans | Are you around on {day}? | Birthday present for Gran""",
    """We could meet at the station and walk from there. | The children loved it and want to come again.
    | I have put the spare key under the blue pot. | Let me know if {day} suits you better.
    | The tomatoes have finally come up. | Bring a coat, the hall is freezing. | Sorry for the slow reply.
    | I will book the table for seven. | Gran sends her love and asks about the roof.""",
)
WORK = _genre(
    """Ingrid Moe <ingrid@northwind.example> | Daniel Reyes <daniel@northwind.example>
    | Aiko Tanaka <aiko@northwind.example> | Build server <builds@northwind.example>""",
    """Notes from {day}'s planning | Re: draft budget | Review request {number} | Moving the stand-up to {day}
    | Re: supplier contract | Release {number} is ready to test""",
    """I have pushed the change and the tests pass. | Could you read the second section before {day}?
    | The figures for the quarter are in the shared folder. | We agreed to postpone the migration.
    | Please confirm the invoice with accounts. | The customer asked for an update by {day}.
    | I am out of the office until {day}. | The minutes are below.""",
)
SHOPS = _genre(
    """Fernhill Books <news@fernhill.example> | Coastal Rail <tickets@coastalrail.example>
    | Loaf & Larder <orders@loaflarder.example> | Harbour Bank <statements@harbourbank.example>
    | Trailhead Outdoor <hello@trailhead.example>""",
    """Your order {number} is on its way | Your statement is ready | New this month | Your tickets for {day}
    | Members save 15% until {day} | Receipt for order {number}""",
    """Thank you for your order. | Your parcel should arrive on {day}. | You can see the details in your account.
    | Our staff have picked their favourites for the season. | Returns are free within thirty days.
    | You get this because you are a member. | Your points balance is {number}. | The shop is open late on {day}.""",
    "See your account",
)
PITCHES = _genre(
    """Prize Desk <winner{number}@luckydraw.example> | MegaDeals <offers@megadeals.example>
    | Crypto Insider <vip@moonprofit.example> | Pharma Direct <sales{number}@rx-outlet.example>
    | Growth Team <leads@rank-first.example>""",
    """You have been selected! Claim {number} now | LAST CHANCE: 90% off today only | Turn $250 into ${number}
    | Your website is losing customers | No prescription needed | Congratulations, you are our winner""",
    """This exclusive offer expires at midnight! | Thousands have already doubled their money. | No risk, guaranteed.
    | Act now, only {number} are left. | Discreet shipping worldwide. | We can put you on the first page of results.
    | Claim your free bonus today. | Reply STOP to be removed from this list.""",
    "Claim it now",
)
FRAUDS = _genre(
    """Harbour Bank <security@harbourbank-verify.example> | Parcel Service <track{number}@parcel-fee.example>
    | Mail Administrator <admin@mailbox-quota.example> | Barrister J. Cole <cole{number}@estate-claims.example>""",
    """Action required: account suspended | We could not deliver parcel {number} | Your mailbox is almost full
    | Unpaid invoice {number} | Urgent and confidential""",
    """Verify your password within 24 hours or lose access. | A small customs fee is outstanding.
    | We noticed unusual activity and have limited your account. | Kindly send your full name and bank details.
    | Failure to respond will lead to permanent closure. | This is your final notice, dear customer.
    | The funds will be released to you immediately.""",
    "Verify now",
)
# Wanted mail from strangers, and spam that is well mannered: the two that a filter is unsure of.
STRANGERS = _genre(
    """Elm Street Dental <reception@elmdental.example> | Riverside Cinema <club@riverside.example>
    | Hannah Weiss <h.weiss@talentbridge.example> | City Library <notices@citylibrary.example>
    | Sunfield Energy <billing@sunfield.example> | Harbour Marathon <entries@harbourrun.example>""",
    """Please confirm your details by {day} | Last chance to renew | An offer for returning members
    | Your account needs attention | Reminder: reference {number} | You have a place""",
    """Please confirm within two days to keep your place. | Our records show that your membership ends on {day}.
    | Call reception if you have any questions. | Quote reference {number} when you get in touch.""",
    "Confirm",
)
COLD_CALLS = _genre(
    """Chris Palmer <chris@pipeline-pro.example> | Jess Morgan <jess@brightleads.example>
    | Accounts <accounts@northwind-pay.example> | Style Weekly <mail@styleweekly.example>
    | Order Team <orders@shop-rewards.example>""",
    """Quick question | Re: our call on {day} | Following up | Invoice {number} for your review
    | A thank-you for your order""",
    """I wanted to bring this to the top of your inbox. | Do you have fifteen minutes on {day}?
    | We help firms like yours to grow. | Our payment details have changed.""",
)
