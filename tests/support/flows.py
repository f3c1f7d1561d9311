"""Flows on real applications, written from their screens, each with a way to read the application's own state."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass

from .field import PASSWORD, gitea_api


@dataclass(frozen=True)
class Flow:
    application: str
    name: str
    path: str
    task: str
    state: Callable
    wanted: object

    def __str__(self):
        return f"{self.application}-{self.name}"


def prepare(name, application, page):
    """Puts the application in its first state, and signs the page in."""
    application.reset()
    if name == "django":
        _sign_in(page, f"{application.url}/admin/login/", "csrfmiddlewaretoken", username="admin")
    elif name == "gitea":
        for repository in gitea_api(application, "GET", "/user/repos"):
            gitea_api(application, "DELETE", f"/repos/{repository['full_name']}")
        gitea_api(application, "POST", "/user/repos", name="demo", auto_init=True, issue_labels="Default")
        gitea_api(application, "POST", "/repos/ada/demo/issues", title="First")
        _sign_in(page, f"{application.url}/user/login", "_csrf", user_name="ada")
    elif name == "jupyterlab":
        for session in page.request.get(f"{application.url}/api/sessions").json():
            page.request.delete(f"{application.url}/api/sessions/{session['id']}")
        for file in (application.folder / "files").iterdir():
            shutil.rmtree(file) if file.is_dir() else file.unlink()
        (application.folder / "files/old.txt").write_text("old words")


def _sign_in(page, url, token_field, **user):
    if any(cookie["name"] in ("sessionid", "i_like_gitea") for cookie in page.context.cookies(url)):
        return
    page.request.get(url)
    token = next(cookie["value"] for cookie in page.context.cookies(url) if "csrf" in cookie["name"])
    page.request.post(url, form={token_field: token, "password": PASSWORD, **user}, max_redirects=0)


def sql(query):
    return lambda application: application.query(query)


def saved(*names):
    return lambda application: [application.saved().get(name) for name in names]


def api(path, read):
    return lambda application: (found := gitea_api(application, "GET", path)) and read(found)


def files(application):
    return {file.name: file.is_file() and file.read_text() for file in (application.folder / "files").glob("[!.]*")}


def first_cell(application):
    cells = json.loads(files(application).get("Untitled.ipynb") or "{}").get("cells")
    return cells and "".join(cells[0]["source"])


FLOWS = [
    Flow(
        "django", "add", "/admin/",
        """click Add in the row with "Products"; type "Jug" into Name; type "12.50" into Price
        choose Large from Size; choose "Acme" from Supplier; type "2025-03-15" into Released; tick On sale
        type "Holds a litre" into Notes; click Save""",
        sql("select price, size, supplier_id, released, on_sale, notes from stock_product where name = 'Jug'"),
        [(12.5, "L", 1, "2025-03-15", 1, "Holds a litre")],
    ),
    Flow(
        "django", "edit", "/admin/stock/product/",
        'click Kettle; choose "Works 55" from Supplier; click Save and continue editing',
        sql("select name, supplier_id from stock_product where supplier_id"), [("Kettle", 58)],
    ),
    Flow(
        "django", "price", "/admin/stock/product/",
        'type "99.95" into Price in the row with "Mug"; click Save',
        sql("select name from stock_product where price = 99.95"), [("Mug",)],
    ),
    Flow(
        "django", "delete", "/admin/auth/user/",
        """select the row with "ann"; select the row with "bob"; choose "Delete selected users" from Action; click Go
        click "Yes, I'm sure\"""",
        sql("select username from auth_user order by id"), [("admin",), ("maryann",)],
    ),
    Flow(
        "django", "groups", "/admin/auth/user/",
        """search for "bob"; click bob; double-click Sales; double-click "Can change user"; tick Staff status
        click Save""",
        sql("""select is_staff, group_id, codename from auth_user u join auth_user_groups g on g.user_id = u.id
        join auth_user_user_permissions p on p.user_id = u.id join auth_permission n on n.id = permission_id"""),
        [(1, 1, "change_user")],
    ),
    Flow(
        "gitea", "repository", "/",
        """go to /repo/create; type "tea" into Repository Name; tick Make repository private
        type "All about tea" into Description; choose "MIT" from License; select "Go" and "Python" from .gitignore
        click Create Repository""",
        api("/repos/ada/tea", lambda found: [found["private"], found["description"], found["empty"]]),
        [True, "All about tea", False],
    ),
    Flow(
        "gitea", "issue", "/ada/demo/issues",
        """click New Issue; type "Leaks" into Title; type "It drips.\nA lot." into Leave a comment
        choose "bug" from Labels; click Create Issue""",
        api("/repos/ada/demo/issues/2", lambda found: [found["body"].splitlines(), [x["name"] for x in found["labels"]]]),
        [["It drips.", "A lot."], ["bug"]],
    ),
    Flow(
        "gitea", "close", "/ada/demo/issues",
        'click First; type "Done" into Leave a comment; click Comment; click Close Issue',
        api("/repos/ada/demo/issues/1", lambda found: [found["state"], found["comments"]]), ["closed", 1],
    ),
    Flow(
        "gitea", "label", "/ada/demo/labels",
        'click Delete in the row with "duplicate"; click Confirm',
        api("/repos/ada/demo/labels", lambda found: [label["name"] for label in found][:2]), ["bug", "enhancement"],
    ),
    Flow(
        "gitea", "remove", "/ada/demo/settings",
        'click Delete This Repository; type "demo" into Repository Name; click Delete Repository',
        api("/user/repos", len), [],
    ),
    Flow(
        "gitea", "file", "/ada/demo",
        """click Add File > New File; type "tea.txt" into Name your file; type "green\n  black" into the editor
        click Commit Changes""",
        api("/repos/ada/demo/contents/tea.txt", lambda found: found["size"]), len("green\n  black"),
    ),
    Flow(
        "jupyterlab", "text", "/lab?reset",
        'double-click old.txt; type "new words" into the editor; click File > Save Text',
        files, {"old.txt": "new words"},
    ),
    Flow(
        "jupyterlab", "rename", "/lab?reset",
        'right-click old.txt; click Rename; type "new"; press Enter',
        files, {"new.txt": "old words"},
    ),
    Flow(
        "jupyterlab", "delete", "/lab?reset",
        "right-click old.txt; click Move to Trash; click Move to Trash",
        files, {},
    ),
    Flow(
        "jupyterlab", "notebook", "/lab?reset",
        """click File > New > Notebook; click Select; type "print(6 * 7)" into the first cell; press shift+Enter
        wait for "42"; press ctrl+s; click Rename and Save""",
        first_cell, "print(6 * 7)",
    ),
    Flow(
        "nicegui", "order", "/",
        """type "Ada" into Name; type "3" into Quantity; type "2025550123" into Phone; choose York from City
        type "Ring twice" into Notes; tick Gift wrap; turn on Express; choose Large from Size; click Save""",
        saved("name", "quantity", "phone", "city", "notes", "gift", "express", "size"),
        ["Ada", 3, "(202) 555-0123", "York", "Ring twice", True, True, "Large"],
    ),
    Flow(
        "nicegui", "lists", "/",
        """set Part to "Part 250"; select Bern and York from Stops; set Heat to 65; type "12.50" into Price
        click Save""",
        saved("part", "stops", "heat", "price"), ["Part 250", ["Bern", "York"], 65, "12.50"],
    ),
    Flow(
        "nicegui", "people", "/", 'click People; select the row with "Ann"; click Save', saved("people"), [["Ann"]]
    ),
    Flow("nicegui", "cancel", "/", "click More > Cancel order; click Yes", saved("cancelled"), [True]),
    Flow(
        "streamlit", "order", "/",
        """type "Ada" into Name; type "3" into Quantity; type "12.5" into Price; choose York from City
        choose South from Region; tick Gift wrap; click Save""",
        saved("name", "quantity", "price", "city", "region", "gift"), ["Ada", 3, 12.5, "York", "South", True],
    ),
    Flow(
        "streamlit", "lists", "/",
        """set Part to "Part 250"; select Bern and York from Stops; set Day to "2025-03-15"; set Heat to 65
        click Save""",
        saved("part", "stops", "day", "heat"), ["Part 250", ["Bern", "York"], "2025-03-15", 65],
    ),
    Flow(
        "streamlit", "more", "/",
        'expand Advanced; turn on Express; click the Remarks tab; type "Ring\ntwice" into Notes; click Save',
        saved("express", "notes"), [True, "Ring\ntwice"],
    ),
]  # fmt: skip
