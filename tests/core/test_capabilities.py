"""Each capability of an operator unlocks its feature, with no browser."""

import pytest
from support.memory import ORIGIN, AimingForm, BareForm, ReadableForm

from browser_agent import GUIAgent, RunFailed, ScriptedModel, Secret, SettingsError, VisionModel, actions
from browser_agent.core.keys import split_keys

SAVE_PIN = 'type "{{PIN}}" into PIN; click Save'


def test_an_operator_that_reads_gets_the_built_in_model_and_quoted_checks():
    form = ReadableForm()
    agent = GUIAgent(form)
    agent.run('type "Ada" into Name; click Save; wait for "1 saved"')
    agent.expect('the page shows "1 saved"')
    assert form.saved == [{"Name": "Ada", "PIN": ""}]


def test_one_that_cannot_read_needs_a_vision_model():
    with pytest.raises(SettingsError, match="cannot read its screen"):
        GUIAgent(BareForm()).run("click Save")


def test_one_that_says_where_text_goes_gets_secrets_and_shows_confirm_its_target():
    form, asked = AimingForm(), []
    result = GUIAgent(form, secrets={"PIN": Secret("73914", [ORIGIN])}).run(
        SAVE_PIN, confirm=lambda action, target: asked.append(target.name) or True
    )
    assert (form.saved, asked) == ([{"Name": "", "PIN": "73914"}], ["PIN", "Save"])
    assert "73914" not in result.model_dump_json()


@pytest.mark.parametrize(
    ("form", "origin", "why"),
    [(ReadableForm, ORIGIN, "cannot say where typed text will go"), (AimingForm, "https://bank.example", "only on")],
)
def test_no_other_gets_a_secret(form, origin, why):
    form = form()
    with pytest.raises(RunFailed, match=why):
        GUIAgent(form, secrets={"PIN": Secret("73914", [origin])}).run(SAVE_PIN)
    assert form.done == []


def test_a_lifecycle_hears_of_each_run_and_gives_a_secret_its_origin():
    class Form(AimingForm):
        async def begin(self, scope):
            self.done.append("begin")
            return f"{ORIGIN}/start"

        async def end(self, *, patient=True):
            self.done.append("end")
            return []

    form = Form()
    GUIAgent(form, secrets={"PIN": "73914"}).run(SAVE_PIN)
    assert (form.done[0], form.done[-1], form.saved[0]["PIN"]) == ("begin", "end", "73914")


def test_what_an_operator_lacks_is_named():
    with pytest.raises(SettingsError, match="A recording needs"):
        GUIAgent(ReadableForm()).run("click Save", recording="flow.json")
    with pytest.raises(SettingsError, match="Playwright locator"):
        GUIAgent(ReadableForm()).locate("Save")


def test_verify_gets_the_operator_even_if_it_has_a_page():
    form = BareForm()
    form.page = "one of its own"
    assert GUIAgent(form, ScriptedModel([])).run("Look.", verify=lambda given: given is form).verified


@pytest.mark.parametrize("family", ["ui-tars-1.5", "doubao", "qwen3-vl", "glm-v", "general"])
@pytest.mark.parametrize(
    ("screen", "words"), [("desktop", "a desktop computer"), (None, "a graphical"), (":0", "a graphical")]
)
def test_prompts_speak_of_the_operators_screen(endpoint, family, screen, words):
    form = BareForm()
    if screen:
        form.screen = screen
    endpoint.replies = ["No action."]
    with pytest.raises(RunFailed):
        GUIAgent(form, VisionModel("any", family=family, base_url=endpoint.base_url)).run("Look.", max_steps=1)
    prompt = endpoint.requests[0].text
    assert words in prompt
    assert not any(word in prompt for word in ("browser", "navigate"))


def test_keys_have_names_of_their_own():
    spelt = ["Win+R", "ctrl+r", "cmd-r", "R+ControlOrMeta", "shift KeyR"]
    assert [actions.Hotkey(keys=split_keys(each)).names for each in spelt] == [
        [modifier, "r"] for modifier in ("Super", "Control", "Command", "Primary", "Shift")
    ]
