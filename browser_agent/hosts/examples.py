"""Tasks on the bundled site, for the demo and the console."""

from dataclasses import dataclass

from fixtures_site import FixtureSite


@dataclass(frozen=True)
class Example:
    title: str
    goal: str
    """For a vision model."""
    steps: str
    """The same, for the built-in model."""
    path: str = "/"


PURCHASE = Example(
    "Buy a kettle",
    'Buy one "Kettle" (the one with exactly that name). Check out as Demo Customer, demo@example.com, '
    "1 Example Street, France, and accept the terms.",
    """click "Add to cart" in the card with "Kettle"
click the Cart link
click Checkout
type "Demo Customer" into Full name
type "demo@example.com" into Email
type "1 Example Street" into Address
choose "France" from Country
tick "I accept the terms"
click "Place order"
wait for "Thank you for your order\"""",
)

EXAMPLES = (
    PURCHASE,
    Example(
        "Send a message",
        "Ask the shop whether the Teapot is dishwasher safe, as Demo Customer, demo@example.com.",
        'click Contact\ntype "Demo Customer" into Name\ntype "demo@example.com" into Email\n'
        'type "Is the Teapot dishwasher safe?" into Message\nclick Send\nwait for "Thanks"',
    ),
    Example(
        "Restock",
        'Sign in as demo with the password "open-sesame", and restock the Coffee Grinder once.',
        'type "demo" into Username\ntype "open-sesame" into Password\npress Enter\n'
        'click Restock in the row with "Coffee Grinder"\nclick Sign out',
        "/login",
    ),
)


def ordered_one_kettle(site: FixtureSite) -> bool:
    return [order["items"] for visitor in site.visitors() for order in visitor["orders"]] == [{"Kettle": 1}]
