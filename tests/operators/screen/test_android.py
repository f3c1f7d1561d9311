"""The real client library against a stand-in for the ADB server."""

import json
import random
import string
from pathlib import Path

import pytest
from support.android import Phone, View, adb_server
from support.browsers import cli
from support.eyes import RED, box_of, click_red, picture

from browser_agent import (
    AndroidOperator,
    BrowserError,
    GUIAgent,
    Point,
    RunFailed,
    ScriptedModel,
    Secret,
    VisionModel,
    actions,
)


def notes():
    def save():
        phone.saved.append(title.text)
        phone.views[:] = [
            View("TextView", (20, 100, 520, 150), "Note saved"),
            View("Button", (20, 800, 260, 860), "New note", on_tap=fresh),
        ]

    def fresh():
        title.text, phone.focused, phone.views[:] = "Untitled", None, form

    title = View("EditText", (20, 100, 520, 160), hint="Title")
    form = [
        title,
        View("EditText", (20, 180, 520, 240), hint="Password", password=True),
        View("CheckBox", (20, 260, 520, 320), "Pinned", checked=False),
        View("Button", (20, 400, 260, 460), "Save draft"),
        View("Button", (280, 400, 520, 460), "Save", on_tap=save),
    ]
    phone = Phone()
    phone.saved, phone.fresh = [], fresh
    fresh()
    return phone


@pytest.fixture
def phone():
    return notes()


@pytest.fixture
def server(phone, monkeypatch):
    with adb_server(A1=phone) as server:
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(server.server_address[1]))
        yield server


@pytest.fixture
def android(server):
    with AndroidOperator(server=server.server_address) as operator:
        yield operator


def play(android, *moves, **options):
    model = ScriptedModel(moves)
    try:
        model.result = GUIAgent(android, model).run("Do it.", **options)
    except RunFailed as failure:
        model.result = failure.result
    return model


def test_steps_go_by_the_view_hierarchy_and_replay_in_another_layout(phone, android):
    task = 'type "{{title}}" into Title; tick Pinned; click Save; wait for "Note saved"'
    assert GUIAgent(android).run(task, variables={"title": "Milk"}, recording="r.json").replay == "recorded"
    phone.fresh()
    phone.views[2].checked, phone.views[-1].box = False, (20, 600, 200, 660)
    assert GUIAgent(android).run(task, variables={"title": "Tea"}, recording="r.json").replay == "replayed"
    assert phone.saved == ["Milk", "Tea"]
    assert "made on a phone" in cli("export", "r.json").stderr


def test_a_field_that_cuts_the_text_fails_the_step(phone, android):
    phone.views[0].most = 4
    with pytest.raises(RunFailed, match='now holds "Groc"'):
        GUIAgent(android).run('type "Groceries" into Title; click Save')
    assert phone.saved == []


def test_ocr_reads_what_the_hierarchy_does_not_tell(phone, android):
    tapped = []
    phone.views[:] = [
        View("SurfaceView", (0, 300, 540, 900), colour="white"),
        View(
            "Button",
            (60, 500, 300, 560),
            "Play again",
            in_hierarchy=False,
            on_tap=lambda: tapped.append(phone.views.pop()),
        ),
    ]
    GUIAgent(android).run('click "Play again"')
    assert len(tapped) == 1


def test_small_targets_in_all_corners_before_and_after_a_rotation(phone, android):
    def lay_out(size):
        phone.size = size
        places = [(x, y) for x in (0, size[0] - 12) for y in (0, size[1] - 12)]
        waiting = [
            View(
                "View",
                (x, y, x + 12, y + 12),
                colour="#f00",
                on_tap=lambda: hits.append(phone.views.pop()) or phone.views.extend(waiting[len(hits) % 4 :][:1]),
            )
            for x, y in places
        ]
        phone.views[:] = waiting[:1]

    def turn_meanwhile(observation):
        lay_out((2400, 1080))
        return actions.Click(at=Point(x=0.2, y=0.2))

    hits = []
    lay_out((1080, 2400))
    result = play(android, *[click_red] * 4, turn_meanwhile, *[click_red] * 4).result
    assert "has turned" in result.steps[4].outcomes[0].message
    assert len({each.box for each in hits}) == 7 and len(hits) == len(phone.inputs) == 8


def test_text_reaches_the_shell_only_as_data(phone, android, server):
    seeded = random.Random(19)
    texts = [
        "$(touch owned) `touch owned`; touch owned",
        "100%sure % s %%s",
        "-x 'a' \"b\" \\ * ~ #",
        "".join(seeded.choices(string.printable[:95], k=450)),
    ]
    phone.focused = field = phone.views[0]
    for text in texts:
        field.text = ""
        play(android, actions.Type(text=text.replace("{{", "\\{{")))
        assert field.text == text
    assert (
        "no app is called" in play(android, actions.OpenApp(text="x; touch owned")).result.steps[0].outcomes[0].message
    )
    assert not (server.folder / "owned").exists()


def test_other_scripts_are_typed_whole_or_refused(phone, android):
    phone.focused, phone.views[0].text = phone.views[0], ""
    with pytest.raises(RunFailed, match="install ADBKeyBoard"):
        GUIAgent(android).run('type "Tea 茶"')
    assert phone.views[0].text == ""
    phone.keyboard = "com.android.adbkeyboard/.AdbIME"
    GUIAgent(android).run('type "Tea 茶 🙂"')
    assert phone.views[0].text == "Tea 茶 🙂"


def test_the_steps_of_a_phone(phone, android):
    phone.views[3].on_tap = None
    GUIAgent(android).run("swipe up; press Back; go back; go home; press volume up; open the Settings app")
    assert phone.inputs == [
        "swipe 270 480 270 96 600",
        "keyevent KEYCODE_BACK",
        "keyevent KEYCODE_BACK",
        "keyevent KEYCODE_HOME",
        "keyevent KEYCODE_VOLUME_UP",
    ]
    assert phone.package == "com.android.settings"
    with pytest.raises(RunFailed, match=r"several apps are called .*com\.one\.mail, com\.other\.mail"):
        GUIAgent(android).run("launch Mail")


def qwen(**arguments):
    return f"<tool_call>\n{json.dumps({'name': 'mobile_use', 'arguments': arguments})}\n</tool_call>"


def glm(kind, **arguments):
    return f"Memory: none\nReason: Next.\nAction: <|begin_of_box|>{json.dumps({'action_type': kind, **arguments})}<|end_of_box|>"


def general(action, **arguments):
    return json.dumps({"actions": [{"action": action, **arguments}]})


HOLD, SWIPE, HOME, BACK = (
    "swipe 270 480 270 480 1000",
    "swipe 270 480 270 96 300",
    "keyevent KEYCODE_HOME",
    "keyevent KEYCODE_BACK",
)


@pytest.mark.parametrize(
    ("name", "offered", "replies", "inputs"),
    [
        ("ui-tars-1.0", "press_back()", [f"Action: {call}" for call in ("long_press(start_box='(500,500)')", "drag(start_box='(500,500)', end_box='(500,100)')", "press_home()", "hotkey(key='back')", "open_app(app_name='Settings')", "finished()")], [HOLD, SWIPE, HOME, BACK]),
        ("qwen3-vl", "mobile_use", [qwen(action="long_press", coordinate=[500, 500]), qwen(action="swipe", coordinate=[500, 500], coordinate2=[500, 100]), qwen(action="system_button", button="Home"), qwen(action="key", text="volume_down"), qwen(action="open", text="Settings"), qwen(action="terminate", status="success")], [HOLD, SWIPE, HOME, "keyevent KEYCODE_VOLUME_DOWN"]),
        ("glm-4.5v", "box_2d", [glm("long_press", box_2d=[[400, 400, 600, 600]]), glm("swipe", direction="up"), glm("navigate_back"), glm("open_app", app_name="Settings"), glm("status", goal_status="complete")], [HOLD, "swipe 270 480 270 96 600", BACK]),
        ("some-model", "- open_app", [general("click", mark=4), general("home"), general("open_app", text="Settings"), general("finished")], ["tap 140 430", HOME]),
    ],
)  # fmt: skip
def test_each_family_is_spoken_to_as_on_a_phone(phone, android, endpoint, name, offered, replies, inputs):
    replies = iter(replies)
    endpoint.otherwise = lambda _: next(replies)
    GUIAgent(
        android, VisionModel(name, base_url=endpoint.base_url, family="general" if name == "some-model" else None)
    ).run("Do it.")
    assert (phone.inputs, phone.package) == (inputs, "com.android.settings")
    prompt = endpoint.requests[0].text
    assert offered in prompt and "phone" in prompt and "right_" not in prompt


def test_a_secret_goes_only_into_its_package_and_is_covered(phone, android):
    secrets = {"PIN": Secret("open-sesame-42", ["app:com.example.bank"])}
    with pytest.raises(
        RunFailed, match=r'only on app:com\.example\.bank, and the keys would go to "app:com\.example\.notes"'
    ):
        GUIAgent(android).run('type "{{PIN}}" into Title', secrets=secrets)
    assert phone.inputs == []
    phone.package = "com.example.bank"
    phone.views[0].on_tap = lambda: setattr(phone, "package", "com.example.advert")
    with pytest.raises(RunFailed, match="another window took the focus"):
        GUIAgent(android).run('type "{{PIN}}" into Title', secrets=secrets)
    phone.package, phone.views[0].on_tap = "com.example.bank", None
    GUIAgent(android).run('type "{{PIN}}" into Title', secrets=secrets)
    assert phone.views[0].text == "open-sesame-42"
    phone.focused, phone.views[0].colour = None, "#f00"
    seen = []
    play(android, lambda observation: seen.append(picture(observation)) or actions.Finished(), secrets=secrets)
    assert box_of(seen[0], RED) is None


@pytest.mark.parametrize(
    ("phones", "serial", "advice"),
    [
        ({}, None, "No Android device is connected. Plug one in"),
        ({"A": Phone(), "B": Phone()}, None, "connected: A, B. Choose one, as android:SERIAL"),
        ({"A": Phone()}, "B", "B is not connected. These are: A"),
        ({"A": Phone(state="unauthorized")}, None, "accept the prompt about USB debugging"),
    ],
)
def test_a_device_that_cannot_be_used_says_what_to_do(phones, serial, advice):
    with (
        adb_server(**phones) as server,
        pytest.raises(BrowserError, match=advice),
        AndroidOperator(serial, server=server.server_address),
    ):
        pass


def test_an_unplugged_device_ends_the_run_by_name_and_serves_again_once_it_is_back(phone, android, server):
    result = play(android, lambda _: server.phones.clear() or actions.Wait(seconds=60)).result
    assert (result.status, result.reason[:33]) == ("error", "The connection to android is lost")
    server.phones["A1"] = phone
    assert play(android).result.status == "finished"


def test_a_batch_gives_each_device_one_task_at_a_time(phone, server):
    server.phones["B2"] = other = notes()
    Path("rows.csv").write_text("title\n" + "\n".join(titles := ["Ant", "Bee", "Cat", "Dog"]))
    task = 'type "{{title}}" into Title; click Save; click "New note"'
    done = cli(
        "batch", "rows.csv", "--task", task, "--operator", "android:A1,android:gone,android:B2", "--workers", "4"
    )
    assert done.returncode == 0, done.stderr
    assert phone.saved and other.saved and sorted(phone.saved + other.saved) == titles


def test_doctor_tries_a_model_without_touching_the_device(phone, server, endpoint):
    def answer(request):
        if '"Start"' not in request.text:
            return "GARDEN WINTER ROCKET BANANA CASTLE PENCIL TURTLE SILVER"
        left, top, right, bottom = box_of(request.images[-1], RED)
        return f"Action: click(start_box='({(left + right) // 2},{(top + bottom) // 2})')"

    endpoint.otherwise = answer
    done = cli("doctor", "--operator", "android", "--model", "ui-tars-1.5-7b", "--base-url", endpoint.base_url)
    assert (done.returncode, phone.inputs) == (0, []), done.stdout
    assert "540x960 pixels" in done.stdout and "✓ Pointing" in done.stdout
