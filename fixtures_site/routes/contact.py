"""The contact form."""

from fixtures_site.forms import Form
from fixtures_site.web import Request, Response, page, redirect


def contact(request: Request) -> Response:
    form = Form(request.form())
    if request.method == "POST":
        message = {
            "name": form.text("name", "Enter your name."),
            "email": form.email("email"),
            "message": form.text("message", "Enter a message.", limit=5000).replace("\r\n", "\n"),
        }
        if not form.errors:
            request.visitor.messages.append(message)
            request.visitor.notice = f"Thanks, {message['name']}"
            return redirect("/contact")
    return page(request.visitor, "contact.html", form.status, form=form)
