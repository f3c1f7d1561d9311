"""Every named control of real pages, with Chromium's accessibility tree as the oracle."""

import re
from collections import Counter

import pytest
from support.flows import prepare

from browser_agent import GUIAgent, RunFailed
from browser_agent.models.steps import finder
from highlight_js import HANDLE

PAGES = {
    "widgets": "/antd /mui /react /vuetify /plain /editors /grid",
    "django": """/admin/ /admin/stock/product/ /admin/stock/product/add/ /admin/stock/supplier/ /admin/auth/user/
        /admin/auth/user/2/change/ /admin/auth/user/add/ /admin/auth/group/add/ /admin/password_change/""",
    "gitea": """/ /issues /explore/repos /repo/create /repo/migrate /org/create /ada /ada/demo /ada/demo/issues
        /ada/demo/issues/1 /ada/demo/issues/new /ada/demo/labels /ada/demo/milestones/new /ada/demo/releases/new
        /ada/demo/branches /ada/demo/commits/branch/main /ada/demo/src/branch/main/README.md /ada/demo/activity
        /ada/demo/projects/new /ada/demo/wiki?action=_new /ada/demo/settings /ada/demo/settings/branches/edit
        /ada/demo/settings/hooks/gitea/new /user/settings /user/settings/account /user/settings/appearance
        /user/settings/applications /user/settings/keys /-/admin /-/admin/users /-/admin/users/new
        /-/admin/users/1/edit /-/admin/auths/new /-/admin/monitor/cron /-/admin/config/settings""",
    "jupyterlab": "/lab?reset",
    "nicegui": "/",
    "streamlit": "/",
}
STEPS = {
    **dict.fromkeys(["button", "link", "tab", "menuitem", "radio", "option", "treeitem", "combobox"], "click {}"),
    **dict.fromkeys(["textbox", "searchbox", "spinbutton", "slider"], 'type "1" into {}'),
    **dict.fromkeys(["checkbox", "switch"], "tick {}"),
}
# A hidden input counts if it takes the focus and its box can be seen. A list's arrow and a date's sections are parts
# of a control, which is tried by its own name.
ENROL = """function (name) {
  (window.oracle ??= new Map()).set(this, name);
  const seen = element => element?.checkVisibility({ visibilityProperty: true, opacityProperty: true })
    && element.offsetWidth > 3 && element.offsetHeight > 3
    && ['right', 'bottom'].every(side => element.getBoundingClientRect()[side] > 0);
  const shown = seen(this) || (this.matches('input') && this.tabIndex >= 0 && seen(this.parentElement));
  const part = this.matches('button[aria-haspopup=listbox][tabindex="-1"], [role=group] [role=spinbutton]:not(input)')
    || this.getRootNode().host?.matches('input');
  const disabled = this.closest(':disabled,[aria-disabled=true]') || getComputedStyle(this.parentElement ?? this).pointerEvents === 'none';
  return shown && !part && !disabled ? (window.enrolled ??= []).push(this) : 0;
}"""
REMOVE = """number => {
  const element = enrolled[number - 1];
  const arrow = element.role === 'combobox' && element.parentElement.parentElement.querySelector('button[aria-haspopup=listbox]');
  const parts = [element.parentElement?.closest('[role=combobox]') ?? element, arrow].filter(Boolean);
  const gaps = parts.map(part => [part, document.createComment('')]);
  for (const [part, gap] of gaps) part.replaceWith(gap);
  window.putBack = () => gaps.forEach(([part, gap]) => gap.replaceWith(part));
}"""
COMPARE = f"""async ([ref, number]) => {{
  const [reached, meant] = [await {HANDLE}('element', ref), enrolled[number - 1]];
  if (!(reached instanceof Element)) return {{ same: false, words: [], markup: 'an element of a frame' }};
  const said = ['title', 'placeholder', 'aria-label', 'alt'].map(name => reached.getAttribute(name));
  const labels = [...reached.labels ?? []].map(label => label.innerText);
  const inside = [...reached.querySelectorAll('*')].flatMap(part => [part.innerText, oracle.get(part)]);
  return {{
    same: meant.isConnected && (reached.contains(meant) || meant.contains(reached) || (!!meant.href && meant.href === reached.href)),
    words: [oracle.get(reached), reached.innerText ?? reached.textContent, ...said, ...labels, ...inside].filter(Boolean),
    markup: reached.outerHTML.slice(0, 300),
  }};
}}"""


def named_controls(page):
    cdp = page.context.new_cdp_session(page)
    for node in cdp.send("Accessibility.getFullAXTree")["nodes"]:
        role, name = (node.get(key, {}).get("value", "") for key in ("role", "name"))
        if role in STEPS and re.search(r"\w", name) and not node["ignored"] and "backendDOMNodeId" in node:
            element = cdp.send("DOM.resolveNode", {"backendNodeId": node["backendDOMNodeId"]})["object"]
            call = {"objectId": element["objectId"], "functionDeclaration": ENROL, "arguments": [{"value": name}]}
            if number := cdp.send("Runtime.callFunctionOn", call)["result"].get("value"):
                yield number, role, " ".join(name.split())


def is_twin(name, words):
    """The same letters, in the whole of a name or in one of its segments."""

    def letters(text):
        return re.sub(r"\W", "", re.sub(r"(?<=[^\d\s])\s+\(?\d+\)?$|\(ctrl\+.*\)$", "", text.strip().lower()))

    texts = [part for text in words for part in (text, *re.split(r"\n| [-|/·›] ", text))]
    return any(letters(text) == letters(name) and set(re.findall(r"\d+", name)) <= set(re.findall(r"\d+", text))
               for text in texts)  # fmt: skip


def outcome(operator, page, number, role, name):
    """What the step would act on. It is stopped before any input is sent."""
    aimed = []
    try:
        GUIAgent(operator).run(
            STEPS[role].format('"' + name.replace('"', '\\"') + '"'), confirm=lambda action, _: aimed.append(action.at)
        )
    except RunFailed as failure:
        if not aimed:
            return (
                "ambiguous" if "Use one of these wordings" in failure.result.reason else "refused",
                failure.result.reason,
            )
    found = page.evaluate(COMPARE, [aimed[0].ref, number])
    return "reached" if found["same"] else "twin" if is_twin(name, found["words"]) else "wrong", found["markup"]


@pytest.mark.timeout(300)
@pytest.mark.sweep
@pytest.mark.parametrize(("name", "path"), [(name, path) for name, paths in PAGES.items() for path in paths.split()])
def test_a_name_reaches_its_control_and_nothing_else(started, operator, page, monkeypatch, tally, name, path):
    application = started(name)
    if name != "widgets":
        prepare(name, application, page)
    page.goto(application.url + path)
    GUIAgent(operator).run('wait for "Save"' if name in ("widgets", "nicegui", "streamlit") else "wait 1 second")
    if name == "jupyterlab":
        GUIAgent(operator).run('wait for "Markdown File"; wait 2 seconds')
    monkeypatch.setattr(finder, "PATIENCE_SECONDS", 0)
    counts, faults = Counter(), []
    controls = list(named_controls(page))
    for control in controls:
        how, detail = outcome(operator, page, *control)
        counts[f"present: {how}"] += 1
        faults += [("present", how, *control, detail)] if how in ("wrong", "refused") else []
    for control in controls:
        page.evaluate(REMOVE, control[0])
        how, detail = outcome(operator, page, *control)
        page.evaluate("putBack()")
        counts[f"removed: {how}"] += 1
        faults += [("removed", how, *control, detail)] if how == "wrong" else []
    tally("controls", counts)
    assert controls
    assert not faults, "\n".join(map(str, faults))
