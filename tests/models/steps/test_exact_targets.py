import re

import pytest

from browser_agent import RunFailed
from browser_agent.models.steps import finder

CLICKS = "<script>addEventListener('click', ({ target }) => report(target.closest('[id]')?.id ?? 'other'))</script>"
PEOPLE = "<table><tr><td>Mary Ann<td><button id=mary>Remove</button><tr><td>Ann Lee<td><button id=lee>Remove</button></table>"
SHEET = """<button id=page>Close</button><div style="position:fixed;inset:0;background:#0008">
<div style="background:#fff;margin:99px"><button id=sheet>Close</button></div></div>"""


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(finder, "PATIENCE_SECONDS", 0.4)


@pytest.mark.parametrize(
    ("html", "task", "clicked"),
    [
        ("<button id=it>Inbox <sup>12</sup></button><button>Inbox rules</button>", "click Inbox", "it"),
        ("<button id=it>Print <kbd>P</kbd></button><button>Print all</button>", "click Print", "it"),
        ("<h2>Archive</h2><button id=it>Archive</button>", "click Archive", "it"),
        ('<button id=it>Rename "main" now</button>', r'click "Rename \"main\" now"', "it"),
        ("<label>Due <a id=it onclick='return false'>Clear</a><input></label>", "click Clear", "it"),
        ("<svg><a href=#x><text id=it y=20>Chart</text></a></svg>", "click Chart", "it"),
        (SHEET, "click Close", "sheet"),
        (PEOPLE, 'click Remove in the row containing "Lee"', "lee"),
        ("<button id=it>Export as CSV</button>", 'click the button containing "CSV"', "it"),
    ],
)
def test_a_name_in_full_reaches_its_control(show, steps, web, html, task, clicked):
    show(html + CLICKS)
    steps(task)
    assert web.heard(clicked)


@pytest.mark.parametrize(
    ("html", "task", "advice"),
    [
        ("<button id=it>Do not publish</button>", "click Publish", '"Do not publish"'),
        ("<button id=it>Remove member</button>", "click Remove Link", '"Remove member"'),
        (PEOPLE, 'click Remove in the row with "Ann"', '"Mary Ann"'),
        (PEOPLE, "click Remove", '"Ann Lee"'),
        (
            "<button>Pay</button><dialog id=d>Wait</dialog><script>d.showModal()</script>",
            "click Pay",
            "behind a dialog",
        ),
    ],
)
def test_anything_less_is_refused_with_advice(show, steps, web, html, task, advice):
    show(html + CLICKS)
    with pytest.raises(RunFailed, match=advice):
        steps(task)
    assert not web.reports


def test_the_wording_in_a_refusal_can_be_pasted(show, steps, web):
    show(PEOPLE + CLICKS)
    with pytest.raises(RunFailed) as failure:
        steps("click Remove")
    steps("click " + re.search(r"elements: (.*?), ", failure.value.result.reason)[1])
    assert web.heard("mary")


def test_no_row_of_a_long_table_is_out_of_reach(show, steps, web):
    show(f"<table>{''.join(f'<tr><td>Item {n}<td><button id={n}>Edit</button>' for n in range(4000))}</table>{CLICKS}")
    steps('click Edit in the row with "Item 3500"; click the last Edit button')
    assert web.heard("3500", "3999")


def test_a_toast_that_came_and_went_satisfies_a_wait(show, steps, page):
    show("""<button onclick="note.textContent = 'Sent'; setTimeout(() => note.textContent = '', 300)">Send</button>
    <p id=note role=status>""")
    steps('click Send; wait for "Sent"')
    assert page.get_by_role("status").inner_text() == ""


def test_an_ordinal_counts_the_field_that_took_its_sections_title_for_a_name(show, steps, page):
    show("<input aria-label=Search><p><b>Login</b><br><input id=who><br><input id=key type=password></p>")
    steps('type "ada" into the first field in the Login section; type "lace" into the password field')
    assert [page.input_value(field) for field in ("#who", "#key")] == ["ada", "lace"]


def test_two_labels_that_point_at_one_field_name_the_fields_beside_them(show, steps, page):
    show("<p><label for=a>Pin</label><input id=a></p><p><label for=a>Pin again</label><input id=b></p>")
    steps('type "1" into Pin; type "2" into Pin again')
    assert [page.input_value(field) for field in ("#a", "#b")] == ["1", "2"]


@pytest.mark.parametrize("box", ["role=grid aria-label=Stock", "style='cursor:pointer'"])
def test_a_text_is_not_taken_for_a_segment_of_the_box_around_it(show, steps, web, box):
    show(f"<div {box}><p id=kettle>Kettle<p id=mug>Mug<p id=toaster>Toaster</div>{CLICKS}")
    steps("click Toaster")
    assert web.heard("toaster")


def test_a_menu_in_an_open_panel_is_opened_before_its_entry_is_looked_for(show, steps, web):
    show(f"""<div aria-expanded=true><button id=add onclick="menu.hidden = false">Add filter</button>
    <ul id=menu hidden><li><a id=entry href=#>Title</a></ul></div><a id=sort href=#sort>Title</a>{CLICKS}""")
    steps("click Add filter > Title")
    assert web.heard("add", "entry")


def test_a_kind_with_no_name_counts_only_controls_of_that_kind(show, steps, page):
    show("<input id=search><textarea></textarea><input type=checkbox id=terms><button role=switch>Mail</button>")
    steps('type "Hello" into the first textarea')
    with pytest.raises(RunFailed, match="does not say whether it is on"):
        steps("turn on the switch")
    assert (page.input_value("textarea"), page.input_value("#search"), page.is_checked("#terms")) == (
        "Hello",
        "",
        False,
    )


def test_a_link_in_a_row_is_no_entry_of_its_neighbour(show, steps, web):
    show(f"<table><tr><th>Id<th><a href=#pages>Pages</a></table>{CLICKS}")
    with pytest.raises(RunFailed, match="no list"):
        steps("choose Pages from Id")
    assert not web.reports
