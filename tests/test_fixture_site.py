import csv
import io
import json
from datetime import date
from http.cookiejar import CookieJar
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from fixtures_site import FixtureSite

CREDENTIALS = {"username": "demo", "password": "open-sesame"}
CUSTOMER = {
    "name": "Test Buyer",
    "email": "buyer@example.com",
    "address": "1 Test Street",
    "country": "Japan",
    "shipping": "Express",
}


class Client:
    """One visitor. `context.cookies()` has the shape of a Playwright page's."""

    def __init__(self, site, jar=None):
        self.site = site
        self.jar = CookieJar() if jar is None else jar
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.jar))
        self.context = SimpleNamespace(cookies=lambda: [{"name": c.name, "value": c.value} for c in self.jar])

    def request(self, path, body=None):
        try:
            response = self.opener.open(self.site.url + path, body, timeout=10)
        except HTTPError as error:
            response = error
        with response:
            path = response.url.removeprefix(self.site.url)
            return SimpleNamespace(status=response.status, path=path, text=response.read().decode())

    def post(self, path, **fields):
        return self.request(path, urlencode(fields).encode())


@pytest.fixture
def shop():
    with FixtureSite() as site:
        yield site


@pytest.fixture
def client(shop):
    return Client(shop)


def test_an_order_records_the_cart_and_the_customer(shop, client):
    assert client.request("/shop?q=KETTLE").text.count("Add to cart") == 3
    for slug in ("kettle", "teapot", "toaster"):
        client.post(f"/cart/{slug}/add")
    client.post("/cart/kettle/quantity", quantity=2)
    client.post("/cart/toaster/remove")
    assert shop.state()["cart"] == {"Kettle": 2, "Teapot": 1}

    response = client.post("/checkout", terms="on", **CUSTOMER)
    number = response.path.removeprefix("/orders/")
    state = shop.state()
    assert state["orders"] == [{"number": number, "items": {"Kettle": 2, "Teapot": 1}, "total": 91, **CUSTOMER}]
    assert state["cart"] == {}
    assert state["inventory"][0]["stock"] == 38
    assert date.today().isoformat() in response.text


def test_an_invalid_checkout_shows_errors_and_orders_nothing(shop, client):
    assert client.post("/checkout", terms="on", **CUSTOMER).status == 422  # the cart is empty
    client.post("/cart/kettle/add")
    response = client.post("/checkout", **{**CUSTOMER, "email": "nope"})
    assert response.status == 422
    assert "Enter a valid email address." in response.text and "Accept the terms" in response.text
    assert shop.state()["orders"] == []


def test_the_back_office_needs_sign_in_and_next_stays_local(shop, client):
    assert client.post("/admin/kettle/delete").path == "/login?next=/admin"
    assert len(shop.state()["inventory"]) == 8
    refused = client.post("/login", username="wrong", password="open-sesame")
    assert "Wrong username or password." in refused.text and "open-sesame" not in refused.text
    assert shop.state()["user"] is None

    assert client.post("/login", next="/cart", **CREDENTIALS).path == "/cart"
    assert shop.state()["user"] == "demo"
    for destination in (f"{shop.url}/cart", f"{shop.url.removeprefix('http:')}/cart", "/cart\r\nX-Extra: 1"):
        assert client.post("/login", next=destination, **CREDENTIALS).path == "/admin"
    client.request("/logout")
    assert shop.state()["user"] is None


def test_back_office_actions_change_the_inventory(shop, client):
    client.post("/login", **CREDENTIALS)
    client.post("/cart/toaster/add")
    client.post("/admin/toaster/delete")
    client.post("/admin/kettle/edit", name="Kettle", price="31.50", stock=5, archived="on")
    client.post("/admin/kettle/restock")
    assert client.post("/admin/kettle/edit", name="Teapot", price=1, stock=1).status == 422
    state = shop.state()
    assert state["inventory"][0] == {"name": "Kettle", "price": 31.5, "stock": 15, "archived": True}
    assert "Toaster" not in [item["name"] for item in state["inventory"]]
    assert state["cart"] == {}


def test_user_text_stays_text(shop, client):
    message = {"name": "<b>Tester</b>", "email": "tester@example.com", "message": "Hello"}
    assert "Thanks, &lt;b&gt;Tester&lt;/b&gt;" in client.post("/contact", **message).text
    assert shop.state()["messages"] == [message]

    client.post("/login", **CREDENTIALS)
    client.post("/admin/kettle/edit", name='=1+1,"x"', price=1, stock=1)
    rows = list(csv.reader(io.StringIO(client.request("/admin/export.csv").text)))
    assert rows[1] == ['\'=1+1,"x"', "1.00", "1", "no"]


def test_widgets_report_to_the_server(shop, client):
    client.request("/widgets/report", b'{"key": "range", "value": 85}')
    client.request("/widgets/upload?name=note.txt", b"hello")
    client.post("/widgets/frame", coupon="TEA10")
    upload = {"name": "note.txt", "size": 5, "text": "hello"}
    assert shop.state()["widgets"] == {"range": 85, "upload": upload, "iframe": "TEA10"}
    assert client.request("/widgets").status == 200
    assert json.loads(client.request("/state").text) == shop.state()


def test_visitors_and_sites_are_kept_apart(shop, client):
    for path in ("/favicon.ico", "/static/site.css", "/missing", "/state"):
        client.request(path)
    with pytest.raises(LookupError, match="no visitors"):
        shop.state()

    client.post("/cart/kettle/add")
    Client(shop).request("/")
    with FixtureSite() as second_shop:
        Client(second_shop, client.jar).post("/cart/mug/add")
        assert second_shop.state(client)["cart"] == {"Mug": 1}
    shop.state(client)["cart"].clear()  # only a copy
    assert shop.state(client)["cart"] == {"Kettle": 1}
    assert [visitor["cart"] for visitor in shop.visitors()] == [{"Kettle": 1}, {}]
    with pytest.raises(LookupError, match="2 visitors"):
        shop.state()


def test_bad_input_gets_a_4xx_and_changes_nothing(shop, client, capfd):
    client.request("/")
    before = shop.state()
    for path, body, status in [
        ("/static/../server.py", None, 404),
        ("/orders/1", None, 404),
        ("/cart/missing/add", b"", 404),
        ("/cart/kettle/add", None, 405),
        ("/cart/kettle/quantity", b"quantity=-1", 422),
        ("/cart/kettle/quantity", b"quantity=999", 409),
        ("/contact", b"\xff\xfe", 422),
        ("/contact", b"x" * 2_000_000, 413),
        ("/widgets/report", b"[" * 100_000, 400),
        ("/widgets/report", b'{"key": [], "value": 1}', 400),
        ("/widgets/report", b'{"key": "range", "value": NaN}', 422),
    ]:
        assert client.request(path, body).status == status, path
    assert shop.state() == before
    assert capfd.readouterr().err == ""


def test_widgets_keep_their_attributes(client):
    text = client.request("/widgets").text
    assert all(each in text for each in ('list="teas"', 'min="40"', 'value="#1f6552"'))


def test_a_second_click_on_place_order_shows_the_same_order(client):
    client.post("/cart/kettle/add")
    first, second = (client.post("/checkout", **CUSTOMER, terms="on") for _ in range(2))
    assert first.path == second.path and first.path.startswith("/orders/")


def test_a_refused_quantity_changes_nothing_and_checkout_adds_shipping(shop, page):
    page.goto(shop.url)
    page.request.post(f"{shop.url}/cart/kettle/add")
    page.goto(f"{shop.url}/cart")
    page.get_by_role("spinbutton").select_text()
    page.keyboard.type("100")
    expect(page.locator("#status.error")).to_contain_text("Not enough stock")
    expect(page.locator("#cart-link")).to_have_text("Cart (1)")
    page.goto(f"{shop.url}/checkout")
    expect(page.locator("#total")).to_have_text("$29.00")
    page.get_by_label("Express").check()
    expect(page.locator("#total")).not_to_have_text("$29.00")
