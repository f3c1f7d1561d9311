"""How much of a 30-step run's input is not a prefix of the request before, and so cannot be cached.

An image counts a token for each cell of 28 by 28 pixels, and text a token for every 4 characters.
"""

import itertools

from browser_agent import BrowserOperator, GUIAgent
from tests.support.endpoint import FINISHED, Endpoint, marks_reply
from tests.support.web import Web

STEPS = 30
PAGE = "<button class=red onclick='n.textContent++'></button><h1 id=n>0</h1>" + "<a href=#>A link</a> " * 30
REPLIES = {
    "ui-tars-1.5-7b": ("Thought: Click.\nAction: click(start_box='(332,217)')", FINISHED),
    "claude-sonnet-4-5": (marks_reply({"action": "click", "x": 332, "y": 217}), marks_reply({"action": "finished"})),
}


def pieces(request):
    """Each character and each image, with its tokens."""
    images = iter(request.images)
    for message in request.body["messages"]:
        content = message["content"]
        for part in [{"text": content}] if isinstance(content, str) else content:
            if "text" in part:
                yield from ((character, 0.25) for character in part["text"])
            else:
                width, height = next(images).size
                yield part["image_url"]["url"], width * height / 28**2


def after_prefix(before, now):
    differences = (at for at, (old, new) in enumerate(zip(before, now, strict=False)) if old != new)
    return now[next(differences, len(before)) :]


def main():
    for name, (click, done) in REPLIES.items():
        with Web() as web, Endpoint() as endpoint:
            web.pages["/"], endpoint.replies = PAGE, [*[click] * (STEPS - 1), done]
            with BrowserOperator.launch(web.url) as browser:
                GUIAgent(browser, endpoint.model(name)).run("Count to 29.")
        sent = [[], *(list(pieces(request)) for request in endpoint.requests)]
        fresh = [after_prefix(before, now) for before, now in itertools.pairwise(sent)]
        total, new = (sum(tokens for request in requests for _, tokens in request) for requests in (sent, fresh))
        print(f"{name}: {total:,.0f} tokens of input, {new:,.0f} of them not a prefix")


if __name__ == "__main__":
    main()
