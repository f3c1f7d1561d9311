"""The gallery of controls that are awkward to automate."""

import json

from fixtures_site.catalogue import CITIES, COUNTRIES, PRODUCTS
from fixtures_site.forms import Form
from fixtures_site.web import HttpError, Request, Response, download, json_response, money, page

MAX_TEXT = 5000

_REPORTED_TYPES: dict[str, type] = {
    "select": str,
    "date": str,
    "time": str,
    "colour": str,
    "datalist": str,
    "range": int,
    "checkbox": bool,
    "combobox": str,
    "autocomplete": str,
    "phone": str,
    "code": str,
    "editor": str,
    "hover": str,
    "double_click": bool,
    "context_menu": str,
    "drag": str,
    "dialog": str,
    "alert": bool,
    "confirm": bool,
    "prompt": str,
    "shadow": bool,
    "canvas": str,
    "scroll": bool,
}


def gallery(request: Request) -> Response:
    return page(request.visitor, "widgets.html", countries=COUNTRIES)


def report(request: Request) -> Response:
    try:
        payload = json.loads(request.body)
        key, value = payload["key"], payload["value"]
        expected = _REPORTED_TYPES[key]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise HttpError(400, 'Send JSON with the "key" of a widget and its "value".') from None
    if type(value) is not expected:
        raise HttpError(422, f"The value of {key} must be of type {expected.__name__}.")
    if len(str(value)) > MAX_TEXT:
        raise HttpError(422, f"Use at most {MAX_TEXT} characters.")
    request.visitor.widgets[key] = value
    return json_response(request.visitor.widgets)


def cities(request: Request) -> Response:
    prefix = request.query.get("q", "").strip().casefold()
    return json_response([city for city in CITIES if prefix and city.casefold().startswith(prefix)])


def frame(request: Request) -> Response:
    form = Form(request.form())
    if request.method == "POST":
        coupon = form.text("coupon", "Enter a coupon.")
        if not form.errors:
            request.visitor.widgets["iframe"] = coupon
    return page(request.visitor, "frame.html", form.status, form=form)


def new_tab(request: Request) -> Response:
    request.visitor.widgets["new_tab"] = True
    return page(request.visitor, "tab.html")


def upload(request: Request) -> Response:
    form = Form(request.query)
    name = form.text("name", "The file needs a name.", limit=255)
    if form.errors:
        raise HttpError(422, form.errors["name"])
    text = request.body.decode(errors="replace")[:MAX_TEXT]
    request.visitor.widgets["upload"] = {"name": name, "size": len(request.body), "text": text}
    return json_response(request.visitor.widgets)


def price_list(request: Request) -> Response:
    request.visitor.widgets["download"] = True
    return download("price-list.txt", "text/plain", "".join(f"{p.name}: {money(p.cents)}\n" for p in PRODUCTS))
