"""The back office."""

import csv
import io
from collections.abc import Callable
from functools import wraps
from urllib.parse import quote

from fixtures_site.forms import Form
from fixtures_site.state import Item
from fixtures_site.web import HttpError, Request, Response, download, page, redirect

RESTOCK_UNITS = 10


def _needs_sign_in(handler: Callable[..., Response]) -> Callable[..., Response]:
    @wraps(handler)
    def guarded(request: Request, *path_parts: str) -> Response:
        if request.visitor.user is None:
            destination = request.path if request.method == "GET" else "/admin"
            return redirect(f"/login?next={quote(destination)}")
        return handler(request, *path_parts)

    return guarded


@_needs_sign_in
def inventory(request: Request) -> Response:
    return page(request.visitor, "admin.html")


@_needs_sign_in
def edit(request: Request, slug: str) -> Response:
    visitor, item = request.visitor, _item(request, slug)
    if request.method == "GET":
        price, archived = f"{item.cents / 100:.2f}", "on" if item.archived else ""
        form = Form({"name": item.name, "price": price, "stock": str(item.stock), "archived": archived})
        return page(visitor, "edit.html", form=form, item=item)

    form = Form(request.form())
    name = form.text("name", "Enter a name.", limit=60)
    taken = {other.name for other in visitor.inventory.values() if other is not item}
    form.check("name", name not in taken, "Another product has that name.")
    cents = form.cents("price", "Enter a price such as 29 or 29.50.")
    stock = form.whole_number("stock", "Enter the stock as a whole number, 0 or more.")
    if form.errors:
        return page(visitor, "edit.html", form.status, form=form, item=item)
    item.name, item.cents, item.stock, item.archived = name, cents, stock, bool(form.value("archived"))
    if item.archived:
        visitor.cart.pop(slug, None)
    visitor.notice = f"Saved {item.name}"
    return redirect("/admin")


@_needs_sign_in
def restock(request: Request, slug: str) -> Response:
    item = _item(request, slug)
    item.stock += RESTOCK_UNITS
    request.visitor.notice = f"Restocked {item.name}: {item.stock} in stock"
    return redirect("/admin")


@_needs_sign_in
def delete(request: Request, slug: str) -> Response:
    item = _item(request, slug)
    del request.visitor.inventory[slug]
    request.visitor.cart.pop(slug, None)
    request.visitor.notice = f"Deleted {item.name}"
    return redirect("/admin")


@_needs_sign_in
def export(request: Request) -> Response:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["name", "price", "stock", "archived"])
    for item in request.visitor.inventory.values():
        # Spreadsheets run a cell that starts like a formula.
        name = f"'{item.name}" if item.name.startswith(("=", "+", "-", "@")) else item.name
        writer.writerow([name, f"{item.cents / 100:.2f}", item.stock, "yes" if item.archived else "no"])
    return download("inventory.csv", "text/csv", text.getvalue())


def _item(request: Request, slug: str) -> Item:
    if slug not in request.visitor.inventory:
        raise HttpError(404, "That product is not in the inventory.")
    return request.visitor.inventory[slug]
