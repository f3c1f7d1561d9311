"""Tasks on the bundled site, for the demo and the console."""

from dataclasses import dataclass

from browser_agent.core.placeholders import Secret, names_in
from fixtures_site import FixtureSite
from fixtures_site.routes import account

SHOP_PASSWORD = account.PASSWORD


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
        'Sign in as demo with the password "{{SHOP_PASSWORD}}", restock the Coffee Grinder once, and sign out.',
        'type "demo" into Username\ntype "{{SHOP_PASSWORD}}" into Password\npress Enter\n'
        'click Restock in the row with "Coffee Grinder"\nclick Sign out',
        "/login",
    ),
)


def secrets_for(task: str, site_url: str | None) -> dict[str, Secret]:
    """A run that spells out a password cannot be saved."""
    is_used = "SHOP_PASSWORD" in names_in(task)
    return {"SHOP_PASSWORD": Secret(SHOP_PASSWORD, [site_url])} if site_url and is_used else {}


def ordered_one_kettle(site: FixtureSite) -> bool:
    return [order["items"] for visitor in site.visitors() for order in visitor["orders"]] == [{"Kettle": 1}]
