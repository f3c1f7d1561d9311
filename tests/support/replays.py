"""Flows with variables on real applications: what each must leave behind, and what it says when it has."""

from collections.abc import Callable
from dataclasses import dataclass

from .field import gitea_api
from .flows import files


@dataclass(frozen=True)
class Replayed:
    application: str
    name: str
    path: str
    task: str
    rows: list[dict]
    """Values for its variables. The first are recorded."""
    was_done: Callable
    messages: tuple[str, ...] = ()
    """Parts of what the application says, as the first values make it say them."""
    writes: str = ""
    """A part of the path of each of its writes."""

    def __str__(self):
        return f"{self.application}-{self.name}"


def table(names, *rows):
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


def has(query):
    return lambda application, values: bool(application.query(f"select 1 from {query.format(**values)}"))


def lacks(query):
    return lambda application, values: not has(query)(application, values)


def gitea(path, test):
    return lambda application, values: any(test(each, values) for each in gitea_api(application, "GET", path))


def saved(application, values):
    return all(str(application.saved().get(name)) == value for name, value in values.items())


def add_rows(name, application):
    if name == "django":
        numbers = "with recursive n(i) as (select 1 union select i + 1 from n where i < 40)"
        application.query(
            f"{numbers} insert into stock_product (name, price, size, on_sale, notes) select 'Tray ' || i, i + 0.5, 'S', i % 2, '' from n"
        )
        application.query(f"{numbers} insert into auth_group (name) select 'Team ' || i from n")
        application.query(f"""{numbers} insert into auth_user (username, password, first_name, last_name, email, is_staff,
        is_active, is_superuser, date_joined) select 'user' || i, '', '', '', '', 0, 1, 0, '2024-01-01' from n""")
    elif name == "gitea":
        for title in ("Rust", "Dents"):
            gitea_api(application, "POST", "/repos/ada/demo/issues", title=title)
            gitea_api(application, "POST", "/repos/ada/demo/labels", name=title, color="#336699")
            gitea_api(application, "POST", "/repos/ada/demo/milestones", title=title)
    elif name == "jupyterlab":
        for number in range(8):
            (application.folder / f"files/plan {number}.txt").write_text("")


ADDED, CHANGED = ("was added successfully",), ("was changed successfully",)
REPLAYS = [
    Replayed(
        "django", "add", "/admin/stock/product/add/",
        """type "{{name}}" into Name; type "{{price}}" into Price; choose Large from Size
        choose "{{maker}}" from Supplier; tick On sale; click Save""",
        table("name price maker", ("Jug", "12.50", "Acme"), ("Milk pan", "7", "Works 55"), ("Café set", "1200.05", "Acme North")),
        has("stock_product p join stock_supplier s on s.id = supplier_id where p.name = '{name}' and price = {price} and s.name = '{maker}' and on_sale"),
        ADDED,
    ),
    Replayed(
        "django", "edit", "/admin/stock/product/",
        'click "{{name}}"; type "{{notes}}" into Notes; type "{{price}}" into Price; click Save and continue editing',
        table("name notes price", ("Kettle", "Boils fast", "31.25"), ("Mug", "Chips", "4"), ("Spoon 3", "Holds 5 ml", "0.99")),
        has("stock_product where name = '{name}' and notes = '{notes}' and price = {price}"), CHANGED,
    ),
    Replayed(
        "django", "price", "/admin/stock/product/",
        'type "{{price}}" into Price in the row with "{{name}}"; click Save',
        table("name price", ("Mug", "99.95"), ("Kettle", "5"), ("Teapot", "18.40")),
        has("stock_product where name = '{name}' and price = {price}"), (*CHANGED, "1 product was"),
    ),
    Replayed(
        "django", "delete", "/admin/auth/user/",
        """select the row with "{{one}}"; select the row with "{{other}}"; choose "Delete selected users" from Action
        click Go; click "Yes, I'm sure\"""",
        table("one other", ("ann", "bob"), ("maryann", "ann"), ("bob", "maryann")),
        lacks("auth_user where username in ('{one}', '{other}')"), ("Successfully deleted", "deleted 2 users"),
    ),
    Replayed(
        "django", "groups", "/admin/auth/user/",
        'search for "{{user}}"; click "{{user}}"; double-click "{{group}}"; type "{{first}}" into First name; click Save',
        table("user group first", ("bob", "Sales", "Robert"), ("ann", "Support", "Annie"), ("maryann", "Sales managers", "Mary")),
        has("auth_user u join auth_user_groups on user_id = u.id join auth_group g on g.id = group_id where username = '{user}' and g.name = '{group}' and first_name = '{first}'"),
        CHANGED,
    ),
    Replayed(
        "django", "supplier", "/admin/stock/supplier/",
        'click Add supplier; type "{{name}}" into Name; click Save and add another',
        table("name", ("Bolt Ltd",), ("Zeta",), ("Works 900",)), has("stock_supplier where name = '{name}'"), ADDED,
    ),
    Replayed(
        "django", "discard", "/admin/stock/product/",
        """click "{{name}}"; click Delete; click "Yes, I'm sure\"""",
        table("name", ("Teapot",), ("Kettle Pro",), ("Spoon 12",)), lacks("stock_product where name = '{name}'"),
        ("was deleted successfully",),
    ),
    Replayed(
        "django", "rename", "/admin/auth/group/",
        'click "{{old}}"; type "{{new}}" into Name; press Enter',
        table("old new", ("Support", "Help desk"), ("Sales", "Accounts"), ("Sales managers", "Leads")),
        has("auth_group where name = '{new}'"), CHANGED,
    ),
    Replayed(
        "gitea", "issue", "/ada/demo/issues/new",
        'type "{{title}}" into Title; type "{{text}}" into Leave a comment; click Create Issue',
        table("title text", ("Leaks", "It drips a lot"), ("Build failed", "See line 12"), ("Lid", "Too tight.")),
        gitea("/repos/ada/demo/issues", lambda found, values: [found["title"], found["body"]] == list(values.values())),
    ),
    Replayed(
        "gitea", "comment", "/ada/demo/issues/1",
        'type "{{text}}" into Leave a comment; click Comment; click Close Issue',
        table("text", ("Mended today",), ("Will not do",), ("See 3 others",)),
        gitea("/repos/ada/demo/issues/1/comments", lambda found, values: found["body"] == values["text"]),
    ),
    Replayed(
        "gitea", "label", "/ada/demo/labels",
        'click Delete in the row with "{{label}}"; click Confirm',
        table("label", ("duplicate",), ("wontfix",), ("help wanted",)),
        lambda application, values: not gitea("/repos/ada/demo/labels", lambda found, _: found["name"] == values["label"])(application, values),
        ("The label has been deleted",),
    ),
    Replayed(
        "gitea", "milestone", "/ada/demo/milestones/new",
        'type "{{title}}" into Title; click Create Milestone',
        table("title", ("Spring",), ("v2.1",), ("Go live",)),
        gitea("/repos/ada/demo/milestones", lambda found, values: found["title"] == values["title"]), ("has been created",),
    ),
    Replayed(
        "nicegui", "order", "/",
        'type "{{name}}" into Name; type "{{quantity}}" into Quantity; choose "{{city}}" from City; tick Gift wrap; click Save',
        table("name quantity city", ("Ada", "3", "York"), ("Bo Li", "12", "Bern"), ("Cy", "1", "New York")),
        lambda application, values: saved(application, {"name": values["name"], "city": values["city"]}) and application.saved()["quantity"] == int(values["quantity"]),
        ("Saved 3 for Ada",), writes="none",
    ),
    Replayed(
        "streamlit", "order", "/",
        'type "{{name}}" into Name; type "{{quantity}}" into Quantity; choose "{{city}}" from City; click Save',
        table("name quantity city", ("Ada", "3", "York"), ("Bo Li", "12", "Berlin"), ("Cy", "7", "New York")),
        saved, ("Saved 3 for Ada",), writes="none",
    ),
    Replayed(
        "jupyterlab", "rename", "/lab?reset",
        'right-click old.txt; click Rename; type "{{name}}"; press Enter',
        table("name", ("fresh",), ("notes 2",), ("zebra",)),
        lambda application, values: values["name"] + ".txt" in files(application), writes="/api/contents",
    ),
]  # fmt: skip
