import json
import random
from pathlib import Path

import pytest

from browser_agent import UnusableReply
from browser_agent.models.families import family_for
from browser_agent.models.families.calls import quoted
from browser_agent.models.families.family import Picture

CORPUS = [
    json.loads(line) for line in (Path(__file__).parents[2] / "data/replies.jsonl").read_text("utf-8").splitlines()
]
AWKWARD = [
    *"'\"\\\n\t (),=;<>{}[]é你🙂", "\\n", "Action: ", "\nAction: wait()", "Thought:", "</think>", "<think>",
    "```", "[EOS]",
    "<|im_end|>", "')", "', start_box='", "<answer>", "</answer>", "<function=click>", "finished()", "' + '", "abc",
]  # fmt: skip


def parse(reply, family="ui-tars-1.5", size=(1288, 728)):
    family = family_for("", family)
    return family.parse(reply, Picture(size, family.coordinates))


def as_in_corpus(action, width, height):
    written = {"action": action.kind}
    for name, value in action:
        if name in ("at", "to") and value:
            suffix = "2" * (name == "to")
            written |= {
                f"x{suffix}": pytest.approx(value.x * width, abs=1),
                f"y{suffix}": pytest.approx(value.y * height, abs=1),
            }
        elif name in ("text", "answer", "url", "direction", "keys") and value:
            written[name.replace("answer", "text")] = list(value) if name == "keys" else value
    return written


@pytest.mark.parametrize("case", CORPUS, ids=lambda case: case["id"])
def test_corpus(case):
    if case["expect"] == "error":
        with pytest.raises(UnusableReply):
            parse(case["reply"], case["family"], tuple(case["screen"]))
    else:
        _, actions = parse(case["reply"], case["family"], tuple(case["screen"]))
        assert [as_in_corpus(action, *case["screen"]) for action in actions] == case["expect"]


@pytest.mark.parametrize(
    "layout", ["Thought: Type it.\nAction: {}", "{}", "<think>Hm.</think>\nAction: {}", "Hm.\n</think>\nAction: {}"]
)
def test_any_typed_text_survives_a_round_trip(layout):
    chance = random.Random(1)
    for _ in range(1500):
        text = "".join(chance.choices(AWKWARD, k=chance.randint(1, 8)))
        _, [action] = parse(layout.format(f"type(content={quoted(text)})"))
        assert action.text == text


@pytest.mark.parametrize("family", ["ui-tars-1.5", "doubao", "qwen3-vl", "glm-v", "general", "openai-computer"])
def test_a_mangled_reply_is_actions_or_unusable_and_never_a_crash(family):
    chance = random.Random(2)
    seeds = [case["reply"] for case in CORPUS] + [
        '<tool_call>{"name": "computer_use", "arguments": '
        '{"action": "scroll", "coordinate": [1, 2], "pixels": -5}}</tool_call>',
        '{"thought": "x", "actions": [{"action": "drag", "x": 1, "y": 2, "to_x": 3, "to_y": 4}, '
        '{"action": "hotkey", "keys": "a"}]}',
        "Go.\nleft_drag(start_box='[1,2]', end_box='[3,4]')\nMemory: []",
        '{"computer_call": {"action": {"type": "scroll", "x": 1, "y": 2, "scroll_y": 30}}, "text": ""}',
    ] * 10
    outcomes = set()
    for _ in range(3000):
        reply = chance.choice(seeds)
        for _ in range(chance.randint(0, 3)):
            start = chance.randrange(len(reply) + 1)
            reply = (
                reply[:start]
                + chance.choice([*AWKWARD, "", "null", "1e999", "-1", "[]"])
                + reply[start + chance.randint(0, 5) :]
            )
        try:
            parse(reply, family)
            outcomes.add("parsed")
        except UnusableReply:
            outcomes.add("unusable")
    assert outcomes == {"parsed", "unusable"}


def test_no_prefix_of_a_call_is_acted_on():
    reply = "Thought: Pay.\nAction: type(content='pay (now) 10\\nAction: wait()', start_box='(10,20)')"
    for length in range(len(reply)):
        with pytest.raises(UnusableReply):
            parse(reply[:length])


def test_the_thought_is_kept_without_its_label():
    assert parse("Thought: Open it.\nAction: wait()")[0] == "Open it."


@pytest.mark.parametrize(
    ("written", "keys"),
    [("ctrl++", ("ctrl", "+")), ("Ctrl + A", ("Ctrl", "A")), ("+", ("+",)), ("ctrl-a", ("ctrl", "a"))],
)
def test_key_combinations(written, keys):
    assert parse(f"Action: hotkey(key='{written}')")[1][0].keys == keys
