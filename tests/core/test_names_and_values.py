import random

import pytest

from browser_agent.core.names import fit_of_texts, reads_as
from browser_agent.core.values import same_value

WORDS = ["Save", "all", "Delete", "account", "Don't", "Ann", "Mary", "draft", "C++", "10", "-5", "bob@example.test"]
DECORATIONS = ["{} *", "{}:", "{}…", "{}...", "{} ›", "← {}", "{} (3)", "{} Ctrl+S", "{} (⌘K)", "🗑 {}", "{} (optional)"]


def test_decoration_is_no_part_of_a_name_and_every_word_is():
    chance = random.Random(1)
    for _ in range(500):
        words = chance.sample(WORDS, chance.randint(2, 4))
        shown = chance.choice(DECORATIONS).format(" ".join(words))
        assert reads_as(shown, " ".join(words).upper()), shown
        assert not fit_of_texts([shown], " ".join(words[1:])), shown
        assert not fit_of_texts([shown], " ".join(words[:-1])), shown


@pytest.mark.parametrize(
    ("shown", "wanted", "fits"),
    [
        ("确 定", "确定", True),
        ("auth | user | Can change user", "Can change user", True),
        ("auth | user | Can change user", "Can change", False),
        ("Delete (200)", "Delete (2)", False),
        ("C++", "C", False),
        ("-5", "5", False),
        ("bob@example.test.old", "bob@example.test", False),
    ],
)
def test_what_counts_as_a_whole_name(shown, wanted, fits):
    assert bool(fit_of_texts([shown], wanted)) is fits


def test_a_number_may_change_its_looks_and_never_its_value():
    chance = random.Random(2)
    for _ in range(500):
        number = chance.randint(101, 10**8) / 100
        typed = f"{number:.2f}"
        for held in (f"{number:,.2f}", f"${number:,.2f}", f"{number:.3f}", f"{number:.2f} kg"):
            assert same_value(typed, held), (typed, held)
        for held in (typed.replace(".", ""), f"-{typed}", f"{number * 10:.2f}", f"{number + 0.01:,.2f}"):
            assert not same_value(typed, held), (typed, held)


@pytest.mark.parametrize(
    ("typed", "held", "same"),
    [
        ("2025550123", "(202) 555-0123", True),
        ("ab12", "AB12", True),
        ("2025-03-15", "15 March 2025", True),
        ("03/04/2025", "04/03/2025", False),
        ("01234", "1234", False),
        ("1/2", "12", False),
        ("if x:\n    y", "if x:\n        y", False),
        ("Hello\nWorld", "Hello World", False),
        ("Alexandria", "Alexan", False),
    ],
)
def test_presentation_and_meaning(typed, held, same):
    assert same_value(typed, held) is same
