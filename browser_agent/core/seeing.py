"""Whether some text shows a phrase, as a person would read it."""

import re

from .text import fold

_LETTER = r"[0-9a-z\u00c0-\u052f]"
_NEGATION = re.compile(
    r"(?:(?:\b(?:not|no|never|cannot|without|nothing|(?:failed|unable) to|nicht|kein\w*|pas|non|n[aã]o|niet|не)|n't)"
    r"(?: (?:yet|longer|be|been|being|was|get|fully|successfully))* |\b(?:non|un|not)-|[未不没无無非]|没有)\Z"
)
_IN_A_NUMBER_BEFORE = re.compile(r"(?:\d[.,':/-]|(?<![\w.])\.)\Z")
_SIGN = re.compile(r"(?<!\w)-[$€£¥₹]?\Z")
_IN_A_NUMBER_AFTER = re.compile(r"[.,':/-]\d")


def shows(text: str, phrase: str) -> bool:
    """Words and numbers match whole, and not after a negation. Tabs and line breaks part what stands apart."""
    page = "\n".join(fold(part) for part in re.split(r"[\t\n]+", text.replace("−", "-")))
    wanted = fold(phrase.replace("−", "-"))
    finder = re.compile(r"\s+".join(map(re.escape, wanted.split())))
    position = 0
    while wanted and (found := finder.search(page, position)):
        before, after = page[max(0, found.start() - 40) : found.start()], page[found.end() : found.end() + 5]
        if _stands_alone(before, wanted, after) and not _NEGATION.search(before):
            return True
        position = found.start() + 1
    return False


def _stands_alone(before: str, phrase: str, after: str) -> bool:
    if re.fullmatch(_LETTER * 2, before[-1:] + phrase[0]) or re.fullmatch(_LETTER * 2, phrase[-1] + after[:1]):
        return False
    if re.match(r"[$€£¥₹]?\d", phrase) and _SIGN.search(before):
        return False
    # Some languages group digits with spaces.
    is_a_group = re.match(r"\d{3}(?!\d)", phrase) and re.search(r"(?<![\w.,:])\d{1,3} \Z", before)
    has_a_group = re.search(r"(?<![\w.,:])\d{1,3}$", phrase) and re.match(r" \d{3}(?!\w)", after)
    starts_inside = phrase[0].isdigit() and _IN_A_NUMBER_BEFORE.search(before)
    return not (
        is_a_group or has_a_group or starts_inside or (phrase[-1].isdigit() and _IN_A_NUMBER_AFTER.match(after))
    )
