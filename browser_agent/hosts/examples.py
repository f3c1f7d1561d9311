"""Tasks on the bundled site, for the demo."""

from dataclasses import dataclass

from fixtures_site import FixtureSite


@dataclass(frozen=True)
class Example:
    title: str
    goal: str
    """For a vision model."""
    steps: str
    """The same, for the built-in model."""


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


def ordered_one_kettle(site: FixtureSite) -> bool:
    return [order["items"] for visitor in site.visitors() for order in visitor["orders"]] == [{"Kettle": 1}]
