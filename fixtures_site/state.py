"""What the site remembers about each visitor."""

import copy
import secrets
import threading
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from .catalogue import PRODUCTS


@dataclass
class Item:
    """A product in one visitor's inventory. Their shop sells from it, so back-office changes show there."""

    slug: str
    name: str
    cents: int
    stock: int
    description: str
    archived: bool = False


@dataclass(frozen=True)
class Line:
    slug: str
    name: str
    unit_cents: int
    quantity: int

    @property
    def cents(self) -> int:
        return self.unit_cents * self.quantity


@dataclass(frozen=True)
class Order:
    number: str
    placed: date
    lines: list[Line]
    cents: int
    customer: dict[str, str]


def _starting_inventory() -> dict[str, Item]:
    return {p.slug: Item(p.slug, p.name, p.cents, p.stock, p.description) for p in PRODUCTS}


@dataclass
class Visitor:
    user: str | None = None
    cart: dict[str, int] = field(default_factory=dict)  # by slug, so that a product can be renamed
    orders: dict[str, Order] = field(default_factory=dict)
    inventory: dict[str, Item] = field(default_factory=_starting_inventory)
    messages: list[dict[str, str]] = field(default_factory=list)
    widgets: dict[str, Any] = field(default_factory=dict)
    notice: str = ""  # shown once, on the next page

    @property
    def lines(self) -> list[Line]:
        return [Line(slug, self.inventory[slug].name, self.inventory[slug].cents, n) for slug, n in self.cart.items()]

    @property
    def cart_count(self) -> int:
        return sum(self.cart.values())

    @property
    def cart_cents(self) -> int:
        return sum(line.cents for line in self.lines)

    def place_order(self, customer: dict[str, str], shipping_cents: int) -> Order:
        while (number := str(100_000 + secrets.randbelow(900_000))) in self.orders:
            pass
        order = Order(number, date.today(), self.lines, self.cart_cents + shipping_cents, customer)
        for line in order.lines:
            self.inventory[line.slug].stock -= line.quantity
        self.orders[number] = order
        self.cart.clear()
        return order

    def snapshot(self) -> dict[str, Any]:
        """A JSON-like copy, with money in dollars."""
        return {
            "user": self.user,
            "cart": {line.name: line.quantity for line in self.lines},
            "orders": [
                {
                    "number": order.number,
                    "items": {line.name: line.quantity for line in order.lines},
                    "total": order.cents / 100,
                    **order.customer,
                }
                for order in self.orders.values()
            ],
            "inventory": [
                {"name": item.name, "price": item.cents / 100, "stock": item.stock, "archived": item.archived}
                for item in self.inventory.values()
            ],
            "messages": copy.deepcopy(self.messages),
            "widgets": copy.deepcopy(self.widgets),
        }


class Store:
    """Every visitor, by cookie value. Hold `lock` while touching a `Visitor`."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.visitors: dict[str, Visitor] = {}

    def add(self, visitor: Visitor) -> str:
        token = secrets.token_urlsafe(16)
        self.visitors[token] = visitor
        return token

    def snapshots(self) -> dict[str, dict[str, Any]]:
        with self.lock:
            return {token: visitor.snapshot() for token, visitor in self.visitors.items()}
