from pathlib import Path

import pytest

from browser_agent import GUIAgent, SettingsError, StepModel
from browser_agent.models.factory import make_model, make_planner
from browser_agent.settings import load_settings

PRESET = """name: Example
language: zh
vlmProvider: Hugging Face for UI-TARS-1.5
vlmBaseUrl: http://127.0.0.1:9/v1
vlmModelName: tgi
maxLoopCount: 25
useResponsesApi: true
loopIntervalInMs: 1000
"""


def test_flags_over_environment_over_pyproject(monkeypatch):
    Path("pyproject.toml").write_text(
        '[tool.browser-agent]\nmax-steps = 1\nscale = 1\ntimeout = 1\nallow = ["a.example"]\noutput = "runs"'
    )
    root = Path.cwd()
    Path("below").mkdir()
    monkeypatch.chdir("below")
    monkeypatch.setenv("BROWSER_AGENT_SCALE", "2")
    monkeypatch.setenv("BROWSER_AGENT_TIMEOUT", "2")
    monkeypatch.setenv("BROWSER_AGENT_SECRET", "A, B")
    settings = load_settings(timeout="3")
    assert (settings.max_steps, settings.scale, settings.timeout) == (1, 2, 3)
    assert (settings.allow, settings.secret, settings.output) == (["a.example"], ["A", "B"], root / "runs")


def test_a_misspelt_key_gets_the_nearest_right_one(monkeypatch):
    Path("pyproject.toml").write_text('[tool.browser-agent]\nalow = ["a.example"]')
    with pytest.raises(SettingsError, match=r"Did you mean allow\?"):
        load_settings()
    monkeypatch.setenv("BROWSER_AGENT_MAXSTEPS", "3")
    with pytest.raises(SettingsError, match=r"Did you mean BROWSER_AGENT_MAX_STEPS\?"):
        load_settings()


def test_an_agent_takes_its_model_from_the_settings_and_never_from_a_key(operator, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    assert isinstance(GUIAgent(operator).core.model, StepModel)
    monkeypatch.setenv("BROWSER_AGENT_MODEL", "gpt-5.4")
    assert GUIAgent(operator).core.model.family.name == "gpt"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_preset_as_users_have_it(encoding):
    Path("preset.yaml").write_text(PRESET + "vlmApiKey: 007\n", encoding=encoding, newline="\r\n")
    settings = load_settings(preset="preset.yaml", max_steps="7")
    model = make_model(settings)
    assert (model.family.name, model.api, model.language, model.endpoint.api_key, settings.max_steps) == (
        "ui-tars-1.5",
        "responses",
        "zh",
        "007",
        7,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PRESET.replace("vlmBaseUrl", "vlmBaseURL"), "no vlmBaseUrl. Is it misspelt as vlmBaseURL"),
        (PRESET.replace("UI-TARS-1.5", "UI-TARS-15"), "unknown vlmProvider"),
        (PRESET + "vlmApiKey: private: key", "not valid YAML at line 9"),
        (PRESET.replace("25", "many"), "max_steps in the preset is wrong"),
        ("[" * 5000, "not valid YAML"),
        ("#" * 200_000, "larger than"),
    ],
    ids=range(6),
)
def test_a_bad_preset_names_the_cause_and_no_key(text, message):
    Path("preset.yaml").write_text(text)
    with pytest.raises(SettingsError, match=message) as error:
        load_settings(preset="preset.yaml")
    assert "private" not in str(error.value)


def test_a_remote_preset_is_fetched_anew_and_gets_no_key_from_the_environment(web, monkeypatch):
    served = iter([PRESET, PRESET + "vlmApiKey: own", PRESET, PRESET + "vlmApiKey: own"])
    web.pages["/preset"] = lambda request: (200, {}, next(served))
    monkeypatch.setenv("OPENAI_API_KEY", "mine")
    monkeypatch.setenv("BROWSER_AGENT_API_KEY", "mine")

    def keys(**flags):
        settings = load_settings(preset=f"{web.url}/preset", planner="any", **flags)
        return {make_model(settings).endpoint.api_key, make_planner(settings).endpoint.api_key}

    assert (keys(), keys()) == ({None}, {"own"})
    assert keys(base_url="http://127.0.0.1:9/v1") == {"mine"}
    assert keys(base_url="http://localhost:8/v1") == {"mine"}
