"""An action is done only once its control shows it. tests/field has the same on real libraries."""

import pytest

from browser_agent import RunFailed

SAVE = "<button onclick=\"report('saved')\">Save</button>"
REFUSING = {
    "drops the decimal mark": ("<input aria-label=X oninput=\"value = value.replace('.', '')\">", 'type "12.50" into X', '"1250"'),
    "cuts the text": ("<input aria-label=X maxlength=4>", 'type "Lisbon" into X', '"Lisb"'),
    "clamps on leaving": ("<input aria-label=X onblur='value = Math.min(value, 10)'>", 'type "25" into X', '"10"'),
    "clears late on leaving": ("<input aria-label=X onblur=\"setTimeout(() => value = '', 150)\">", 'type "a" into X', "nothing"),
    "will not be ticked": ("<input type=checkbox aria-label=X onclick='return false'>", "tick X", "unchecked"),
    "goes back": ("<select aria-label=X onchange='selectedIndex = 0'><option>A<option>B</select>", "choose B from X", '"A"'),
    "has coarser steps": ("<input type=range step=10 aria-label=X>", "set X to 64", "60"),
    "does not move": ("<ul><li draggable=true>A<li draggable=true>B<li draggable=true>C</ul>", "drag C above A", "C"),
}  # fmt: skip


@pytest.mark.parametrize(("html", "task", "said"), REFUSING.values(), ids=REFUSING)
def test_nothing_is_saved_after_a_control_that_holds_something_else(show, steps, web, html, task, said):
    show(html + SAVE)
    with pytest.raises(RunFailed) as failure:
        steps(f"{task}; click Save")
    assert said in failure.value.result.reason
    assert not web.reports


def test_a_value_that_is_committed_a_moment_after_leaving_is_what_is_saved(show, steps, web):
    show("""<input aria-label=Day onblur="setTimeout(() => window.day = value, 60)">
    <button onclick="report(window.day)">Save</button>""")
    steps('type "Monday" into Day; click Save')
    assert web.heard("Monday")


def test_a_pop_up_that_returns_the_focus_late_takes_no_keys_from_the_next_field(show, steps, page):
    show("""<button id=opener>Done</button><p id=sheet style="transition:opacity .3s">Sheet</p><input aria-label=Note>
    <script>document.querySelector('button').onclick = ({ target }) => {
      sheet.style.opacity = 0;
      setTimeout(() => target.focus(), 300);
    };
    addEventListener('keydown', () => { for (const end = Date.now() + 10; Date.now() < end;); })</script>""")
    steps(f'click Done; type "{"word" * 20}" into Note')
    assert page.get_by_label("Note").input_value() == "word" * 20


def test_the_last_step_of_a_run_is_checked_after_leaving_too(show, steps):
    show("<input type=number aria-label=X onblur='value = Math.min(value, 10)'>")
    with pytest.raises(RunFailed, match='holds "10"'):
        steps("set X to 50")


def test_a_switch_is_read_by_the_state_that_its_script_keeps(show, steps, web):
    show("""<input type=checkbox role=switch aria-label=Mail aria-checked=false
    onchange="ariaChecked = ariaChecked == 'false'; checked = false; report(ariaChecked)">""")
    steps("turn on Mail; turn off Mail")
    assert web.heard("true", "false")


def test_a_date_that_a_picker_garbles_key_by_key_goes_in_at_once(show, steps, page):
    show("""<input aria-label=Day onkeyup="if (value == '2') value = '0002-01-01'">""")
    steps("set Day to 2020-05-06")
    assert page.input_value("input") == "2020-05-06"


def test_a_list_whose_aria_label_repeats_its_entry_is_known_by_its_label(show, steps, page):
    show("""<label for=c>Country</label><span id=c role=combobox aria-label=None aria-expanded=false aria-controls=l
    onclick="l.hidden = false; ariaExpanded = true">None</span><ul id=l role=listbox hidden style="position:absolute"
    onclick="c.ariaLabel = c.textContent = event.target.textContent; hidden = true; c.ariaExpanded = false">
    <li role=option>Japan<li role=option>Peru</ul>""")
    steps("choose Japan from Country; choose Peru from Country")
    assert page.inner_text("#c") == "Peru"


def test_a_switch_does_not_take_the_label_of_the_box_below_it(show, steps, web):
    toggle = "aria-checked=false onclick='ariaChecked = true; report(role)' style='width:99px;height:20px'"
    show(f"<div><label>Mail</label><div role=switch {toggle}></div></div><div role=checkbox {toggle}>Terms</div>")
    steps("turn on Mail; tick Terms")
    assert web.heard("switch", "checkbox")


def test_a_slider_is_not_moved_towards_a_value_beyond_its_end(show, steps, page):
    show("<input type=range aria-label=X min=0 max=100 value=20>")
    with pytest.raises(RunFailed, match="from 0 to 100"):
        steps("set X to 150")
    assert page.input_value("input") == "20"


def test_a_list_that_shows_only_a_count_is_read_by_that(show, steps, web):
    show("""<span id=l>Tags</span><div id=c role=combobox aria-labelledby=l aria-expanded=false aria-controls=p
    style="border:1px solid" onclick="p.hidden = false; ariaExpanded = true">0</div>
    <ul id=p role=listbox hidden style="position:absolute" onclick="report(event.target.innerText); c.textContent++;
    hidden = true; c.ariaExpanded = false"><li role=option>Red<li role=option>Blue</ul>""")
    steps('select "Red" and "Blue" from Tags')
    assert web.heard("Red", "Blue")


def test_a_transparent_box_is_ticked_through_the_picture_over_it(show, steps, page):
    show("""<span onclick="box.checked = true"><input id=box type=checkbox aria-label=Terms style="opacity:0">
    <span style="position:absolute;left:0;width:50px;height:30px"></span></span>""")
    steps("tick Terms")
    assert page.is_checked("input")


def test_a_list_that_empties_itself_is_judged_by_what_it_adds_to_the_page(show, steps, page):
    show("""<select aria-label=Filter onchange="if (value == 'Owner') added.innerHTML = '<label>Owner <input></label>';
    selectedIndex = 0"><option value=''>Add<option>Owner<option>Status</select><p id=added>""")
    steps('choose Owner from Filter; type "Ann" into Owner')
    assert page.input_value("input") == "Ann"
    with pytest.raises(RunFailed, match='not "Status"'):
        steps("choose Status from Filter")


def test_an_entry_is_taken_out_of_a_native_list(show, steps, page):
    show("<select multiple aria-label=Tags><option selected>Red<option selected>Dark red</select>")
    steps("remove Red from Tags")
    assert page.locator("option:checked").all_inner_texts() == ["Dark red"]


@pytest.mark.parametrize(("label", "name"), [("<label>Colours</label>", "Colours"), ("", "Green")])
def test_an_entry_that_a_menu_button_shows_is_not_toggled_off(show, steps, page, label, name):
    show(f"""{label}<button id=face aria-haspopup=true onclick="menu.hidden = !menu.hidden">Green</button>
    <div id=menu hidden style="position:absolute;width:200px;height:60px" onclick="face.textContent = 'None'">
    <div aria-current=true>Green</div><div>Red</div></div>""")
    steps(f"choose Green from {name}")
    assert page.inner_text("#face") == "Green"


def test_a_group_of_boxes_and_a_lists_placeholder_are_named_as_they_look(show, steps, page):
    show("""<select aria-label=Payer><option value=''>Anyone<option>Ann</select>
    <p>For whom?</p><div><label><input type=checkbox checked>Ann</label><label><input type=checkbox checked>Bob</label></div>""")
    steps("choose Ann from Anyone; remove Bob from For whom?")
    assert (page.input_value("select"), page.locator("input:checked").count()) == ("Ann", 1)


def test_a_scripted_box_and_its_hidden_input_are_one_control(show, steps, page):
    show("""<label id=l><span role=checkbox aria-checked=false aria-labelledby=l style="padding:9px"></span><input
    type=checkbox aria-hidden=true tabindex=-1 style="position:fixed;top:0;width:1px;height:1px"
    onchange="previousSibling.ariaChecked = checked">Terms</label>""")
    steps("tick Terms")
    assert page.is_checked("input")


def test_an_entry_whose_own_box_is_ticked_is_left_chosen(show, steps, page):
    show("""<div role=combobox aria-label=Colours aria-controls=l onclick="l.hidden = !l.hidden"><button>Pick</button></div>
    <ul id=l role=listbox hidden style="position:absolute"><li role=option><label><input type=checkbox checked>Green</label></ul>""")
    steps("choose Green from Colours")
    assert page.locator("input").is_checked()
