"""Products, the cart and checkout."""

from fixtures_site.catalogue import COUNTRIES, SHIPPING_CENTS
from fixtures_site.forms import Form
from fixtures_site.state import Item, Visitor
from fixtures_site.web import HttpError, Request, Response, json_response, money, page, redirect


def listing(request: Request) -> Response:
    query = request.query.get("q", "").strip()
    words = query.casefold().split()
    items = [
        item
        for item in request.visitor.inventory.values()
        if not item.archived and all(word in item.name.casefold() for word in words)
    ]
    return page(request.visitor, "shop.html", items=items, query=query)


def product(request: Request, slug: str) -> Response:
    return page(request.visitor, "product.html", item=_on_sale(request.visitor, slug))


def cart(request: Request) -> Response:
    return page(request.visitor, "cart.html")


def add(request: Request, slug: str) -> Response:
    visitor = request.visitor
    item = _on_sale(visitor, slug)
    return _put_in_cart(visitor, item, visitor.cart.get(slug, 0) + 1, f"Added {item.name} to the cart")


def set_quantity(request: Request, slug: str) -> Response:
    item = _on_sale(request.visitor, slug)
    quantity = Form(request.form()).whole_number("quantity", "")
    if quantity < 1:
        raise HttpError(422, "Enter a quantity of 1 or more.")
    return _put_in_cart(request.visitor, item, quantity, f"Set the quantity of {item.name} to {quantity}")


def remove(request: Request, slug: str) -> Response:
    visitor = request.visitor
    item = _on_sale(visitor, slug)
    visitor.cart.pop(slug, None)
    visitor.notice = f"Removed {item.name} from the cart"
    return redirect("/cart")


def checkout(request: Request) -> Response:
    visitor = request.visitor
    form = Form({"shipping": "Standard"})
    if request.method == "POST":
        form = Form(request.form())
        customer = {
            "name": form.text("name", "Enter your full name."),
            "email": form.email("email"),
            "address": form.text("address", "Enter your address."),
            "country": form.choice("country", COUNTRIES, "Choose a country."),
            "shipping": form.choice("shipping", SHIPPING_CENTS, "Choose a shipping method."),
        }
        form.check("terms", form.value("terms"), "Accept the terms to continue.")
        last = next(reversed(visitor.orders.values()), None)
        if last and last.customer == customer and not visitor.cart:  # the second click of a double click
            return redirect(f"/orders/{last.number}")
        form.check("cart", visitor.cart, "Your cart is empty.")
        for line in visitor.lines:
            item = visitor.inventory[line.slug]
            form.check("cart", line.quantity <= item.stock, _shortage(item))
        if not form.errors:
            placed = visitor.place_order(customer, SHIPPING_CENTS[customer["shipping"]])
            return redirect(f"/orders/{placed.number}")
    return page(visitor, "checkout.html", form.status, form=form, countries=COUNTRIES, shipping=SHIPPING_CENTS)


def order(request: Request, number: str) -> Response:
    if number not in request.visitor.orders:
        raise HttpError(404, "You have no order with that number.")
    return page(request.visitor, "order.html", order=request.visitor.orders[number], shipping=SHIPPING_CENTS)


def _on_sale(visitor: Visitor, slug: str) -> Item:
    item = visitor.inventory.get(slug)
    if item is None or item.archived:
        raise HttpError(404, "That product is not in the shop.")
    return item


def _shortage(item: Item) -> str:
    return f"Not enough stock of {item.name}: {item.stock} left."


def _put_in_cart(visitor: Visitor, item: Item, quantity: int, message: str) -> Response:
    if quantity > item.stock:
        raise HttpError(409, _shortage(item))
    visitor.cart[item.slug] = quantity
    subtotal, total = money(item.cents * quantity), money(visitor.cart_cents)
    return json_response({"message": message, "count": visitor.cart_count, "subtotal": subtotal, "total": total})
