"""Which handler answers which address."""

import re
from collections.abc import Callable
from functools import partial

from fixtures_site.web import HttpError, Request, Response, json_response

from . import account, admin, contact, shop, widgets


def _own_state(request: Request) -> Response:
    return json_response(request.visitor.snapshot())


_ROUTES: tuple[tuple[str, str, Callable[..., Response]], ...] = (
    ("GET", "/(?:shop)?", shop.listing),
    ("GET", "/product/([^/]+)", shop.product),
    ("GET", "/cart", shop.cart),
    ("POST", "/cart/([^/]+)/add", shop.add),
    ("POST", "/cart/([^/]+)/quantity", shop.set_quantity),
    ("POST", "/cart/([^/]+)/remove", shop.remove),
    ("GET POST", "/checkout", shop.checkout),
    ("GET", "/orders/([^/]+)", shop.order),
    ("GET POST", "/login", account.sign_in),
    ("GET", "/logout", account.sign_out),
    ("GET", "/admin", admin.inventory),
    ("GET", r"/admin/export\.csv", admin.export),
    ("GET POST", "/admin/([^/]+)/edit", admin.edit),
    ("POST", "/admin/([^/]+)/restock", admin.restock),
    ("POST", "/admin/([^/]+)/delete", admin.delete),
    ("GET POST", "/contact", contact.contact),
    ("GET", "/widgets", widgets.gallery),
    ("POST", "/widgets/report", widgets.report),
    ("GET", "/widgets/cities", widgets.cities),
    ("GET POST", "/widgets/frame", widgets.frame),
    ("GET", "/widgets/tab", widgets.new_tab),
    ("POST", "/widgets/upload", widgets.upload),
    ("GET", "/widgets/download", widgets.price_list),
    ("GET", "/state", _own_state),
)


def resolve(request: Request) -> Callable[[], Response]:
    for methods, pattern, handler in _ROUTES:
        if match := re.fullmatch(pattern, request.path):
            allowed = methods.split()
            if request.method not in allowed:
                raise HttpError(405, "This address does not take that method.", {"Allow": ", ".join(allowed)})
            return partial(handler, request, *match.groups())
    raise HttpError(404, "There is no page at this address.")
