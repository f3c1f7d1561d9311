"""Signing in and out."""

import re

from fixtures_site.forms import Form
from fixtures_site.web import Request, Response, page, redirect

USERNAME = "demo"
PASSWORD = "open-sesame"

# An allow-list: browsers read "//host" and "/\host" as another site, and a line break would split the header.
_LOCAL_PATH = re.compile(r"/(?!/)[\w./?=&%+~-]*", re.ASCII)


def sign_in(request: Request) -> Response:
    form = Form(request.form())
    destination = form.value("next") or request.query.get("next", "")
    if not _LOCAL_PATH.fullmatch(destination):
        destination = "/admin"
    if request.method == "POST":
        if form.value("username") == USERNAME and form.values.get("password", "") == PASSWORD:
            request.visitor.user = USERNAME
            return redirect(destination)
        form.errors["credentials"] = "Wrong username or password."
    return page(request.visitor, "login.html", form.status, form=form, destination=destination)


def sign_out(request: Request) -> Response:
    request.visitor.user = None
    request.visitor.notice = "You are signed out"
    return redirect("/shop")
