import pytest
from support.browsers import cli, in_own_thread
from support.endpoint import refusal
from support.eyes import where

from browser_agent.hosts import doctor
from browser_agent.settings import load_settings


def pointing(numbers):
    """A model that reads the word, and reports the button through `numbers(x, y, width, height)`."""

    def reply(request):
        if "Start" not in request.text:
            return "It says GARDEN."
        point = where(request.images[-1])
        return "Action: click(start_box='({:.0f},{:.0f})')".format(*numbers(point.x, point.y, *request.images[-1].size))

    return reply


def pixels(x, y, width, height):
    return x * width, y * height


def thousandths(x, y, width, height):
    return x * 1000, y * 1000


def shrunk(x, y, width, height):
    return pixels(x, y, *((width, height) if width <= 896 else (896, 504)))


@pytest.fixture
def examine(endpoint, monkeypatch):
    monkeypatch.setattr(doctor, "_WORDS", ("GARDEN",))

    async def checks(settings):
        return [check async for check in doctor.examine(settings)]

    return lambda **flags: in_own_thread(
        checks(load_settings(**{"model": "ui-tars-1.5-7b", "base_url": endpoint.base_url, **flags}))
    )


@pytest.mark.parametrize(
    ("model", "numbers", "advice"),
    [
        ("ui-tars-1.5-7b", thousandths, {"coordinates": "thousandths"}),
        ("ui-tars-7b-dpo", lambda *at: pixels(*at)[::-1], {"coordinates": "pixels-yx"}),
        ("ui-tars-1.5-7b", shrunk, {"longest_side": "868"}),
        ("tgi", pixels, {"family": "ui-tars-1.5"}),
    ],
    ids=["thousandths", "swapped axes", "server-side shrink", "opaque name"],
)
def test_it_works_out_the_space_and_its_advice_mends_it(examine, endpoint, model, numbers, advice):
    endpoint.otherwise = pointing(numbers)
    *others, verdict = examine(model=model)
    [(name, value)] = advice.items()
    assert all(check.ok for check in others) and not verdict.ok
    assert verdict.detail.endswith(f"Use: --{name.replace('_', '-')} {value}")
    mended = examine(model=model, **advice)[-1]
    assert mended.ok and " px" in mended.detail


def test_a_blind_model_that_cannot_point(examine, endpoint):
    endpoint.otherwise = "Action: click(start_box='(500,500)')"
    *_, images, verdict = examine()
    assert (images.ok, verdict.ok, "cannot point" in verdict.detail) == (False, False, True)


def test_the_command_names_a_wrong_key_and_the_models_on_offer(endpoint):
    endpoint.otherwise = refusal(401, "Invalid API Key")
    done = cli("doctor", *endpoint.flags("llava"), OPENAI_API_KEY="sk-wrong")
    assert done.returncode == 1
    assert [line[:10] for line in done.stdout.splitlines()[:3]] == ["✓ Browser:", "✓ Endpoint", "✗ Key and "]
    assert '"ui-tars-1.5-7b"' in done.stdout and "Check the key" in done.stdout


def test_a_key_that_the_model_repeats_is_not_shown(examine, endpoint):
    endpoint.otherwise = "You sent sk-0123456789abcdef"
    details = " ".join(check.detail for check in examine(api_key="sk-0123456789abcdef"))
    assert "You sent" in details and "0123456789" not in details and "2 of its 2 replies" in details
