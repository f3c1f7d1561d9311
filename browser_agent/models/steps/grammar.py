"""From a task in words to steps."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from browser_agent.core.errors import ActionFailed
from browser_agent.core.keys import MODIFIERS, key_names, split_keys

from .statements import Check, parse_check
from .words import OPEN, QUOTED, Words, lift_quotes

_CLEAR_VERBS = (
    "click|double[- ]click|right[- ]click|tap|press|hit|type|enter|fill|choose|select|tick|untick|uncheck|hover|scroll|drag"
    "|wait|swipe|long[- ]press|go to|go back|upload|accept the|dismiss the|expect|check that|verify"
)
_SEPARATOR = re.compile(
    rf"[\n;；]|,?\s+(?:and\s+)?then\b,?|(?:(?<!\b\w)(?<!^\d\d)\.|,|,?\s+and)\s+(?=(?:{_CLEAR_VERBS})\s)|\.\s+(?=then\b)",
    re.IGNORECASE | re.MULTILINE,
)
_LEAD_IN = re.compile(
    r"^(?:\d+[.)]\s+|[-*•]\s+|(?:please|first|next|now|then|finally|and|after that),?\s+)+", re.IGNORECASE
)
_INTO = r"(?:into|in to|in|inside|on|as|for)"
_DIALOG = r"(?:the )?(?:browser )?(?:alert|confirm(?:ation)?|prompt|dialog)(?: dialog| box)?"
_SHOWS = r"(?: (?:to (?:appear|show(?: up)?|be (?:visible|shown|displayed))|appears|is (?:visible|shown|displayed)))?"
_ARGUMENT = rf"\w+ ?=? ?{QUOTED}"
_PATTERNS = [
    ("call", rf"call(?: the tool)? (?P<target>[\w.-]+)(?: with (?P<text>{_ARGUMENT}(?:(?:,? and|,) {_ARGUMENT})*))?(?: as (?P<kept>\w+))?"),
    ("back", r"(?:(?:go|navigate) )?back(?: to the previous page)?"),
    ("home", r"go(?: to the)? home(?: screen)?(?<!the home)"),
    ("long_press", r"(?:long[- ]?(?:press|tap|click)|(?:press|tap|touch) and hold)(?: on)? (?P<target>.+)"),
    ("swipe", r"swipe (?P<text>up|down|left|right)(?: (?P<times>\d\d?) times)?(?: (?:in|on) (?P<target>.+))?"),
    ("swipe", r"swipe (?P<target>.+) (?P<text>up|down|left|right)"),
    ("open_app", r"launch(?: the)?(?: app)? (?P<text>.+?)(?: app)?"),
    ("forward", r"(?:go|navigate) forward"),
    ("reload", r"(?:reload|refresh)(?: the)?(?: page)?"),
    ("close_tab", r"close (?:the|this) tab"),
    ("switch_tab", r"switch to tab (?P<text>[1-9]\d?)"),
    ("click", r"switch to (?P<target>.+ tab)"),
    ("accept", rf"(?:accept|confirm|ok) {_DIALOG}|answer {_DIALOG} with (?P<text>.+)"),
    ("dismiss", rf"(?:dismiss|cancel|decline|reject) {_DIALOG}"),
    ("go", r"(?:go to|goto|navigate to|browse to|visit|open|load) (?P<target>.+)"),
    ("double_click", r"double[- ]?(?:click|tap)(?: on)? (?P<target>.+)"),
    ("right_click", r"(?:right|context)[- ]?click(?: on)? (?P<target>.+)"),
    ("hover", r"(?:hover(?: over| on)?|mouse ?over|point (?:at|to)|move (?:the )?(?:mouse|pointer) (?:to|over)) (?P<target>.+)"),
    ("press", r"(?:press|hit|push)(?: the)? (?P<text>.+?)(?: key)?(?: (?P<times>\d\d?) times)?(?: (?:in|on) (?P<target>.+))?"),
    ("expand", r"expand (?P<target>.+)"),
    ("collapse", r"collapse (?P<target>.+)"),
    ("click", r"(?:(?:left[- ])?click|tap|press|hit|push|follow|toggle|focus(?: into)?)(?: on)? (?P<target>.+)"),
    ("type", rf"(?:type|enter|write|input|put|paste|fill|insert)(?: in)?(?: the text)? (?P<text>{QUOTED}) {_INTO} (?P<target>.+)"),
    ("set", r"(?:fill(?: in| out)?|populate) (?P<target>.+?) with (?P<text>.+)"),
    ("type", rf"(?:in|into) (?P<target>.+?),? (?:type|enter|write) (?P<text>{QUOTED})"),
    ("type", r"(?:type|enter) (?P<text>.+?) into (?P<target>.+)"),
    ("type", rf"(?:type|enter) (?P<text>[^\s{OPEN}]+) in (?P<target>.+)"),
    ("type", rf"(?:type|enter|write)(?: in)? (?P<text>{QUOTED}|\{{\{{[^{{}}]+\}}\}})"),
    ("set", rf"(?:set|change) (?P<target>.+?) to (?P<text>{QUOTED}|[^{OPEN}]+)"),
    ("type", r"(?:clear|empty) (?P<target>.+)"),
    ("choose_containing", rf"(?:choose|select|pick)(?: the)?(?: option| entry| item)? containing (?P<text>{QUOTED}|[^{OPEN}]+?) (?:from|in) (?P<target>.+)"),
    ("choose", rf"(?:choose|select|pick)(?: the)?(?: options?)? (?P<text>{QUOTED}(?:(?:,? and|,) {QUOTED})*)(?: options?)? (?:from|in|for|as|on) (?P<target>.+)"),
    ("choose", rf"(?:choose|select|pick) (?P<text>[^{OPEN}]+?) from (?P<target>.+)"),
    ("remove", rf"(?:remove|deselect|unselect)(?: the)?(?: tag| entry)? (?P<text>{QUOTED}|[^{OPEN}]+?)(?: tag)? from (?P<target>.+)"),
    ("pick", r"(?:choose|select|pick) (?P<target>.+)"),
    ("wait_gone", rf"wait (?:for|until) (?:the text )?(?P<text>{QUOTED}) (?:to (?:disappear|go away)|disappears|is gone)"),
    ("pause", r"(?:wait|pause|sleep)(?: for)? (?P<text>\d{1,3}(?:\.\d+)?) ?(?:s|secs?|seconds?)"),
    ("wait", rf"(?:wait (?:for|until|till)|expect|(?:verify|check|assert|ensure|make sure)(?: that| you see)|verify|assert)"
        rf"(?: you see| to see| the page (?:shows|says|contains))?(?: the)?(?: text| message| heading)? (?P<text>{QUOTED}){_SHOWS}"),
    ("wait", rf"wait for (?P<text>[^{OPEN}]+?){_SHOWS}"),
    ("untick", r"(?:untick|un-?check|deselect|unselect|turn off|switch off|disable) (?P<target>.+)"),
    ("tick", r"(?:tick|check(?! (?:that|if|whether|out|how|what)\b)|turn on|switch on|enable) (?P<target>.+)"),
    ("scroll_end", r"scroll(?: up| down)? to(?: the)? (?P<text>top|bottom|end)(?: of (?:the page|(?P<target>.+)))?"),
    ("hover", r"scroll(?: up| down)? to (?P<target>.+)"),
    ("scroll", r"scroll(?: the page)?(?: (?P<text>up|down|left|right))?(?: (?P<times>\d\d?) times)?(?: (?:in|on|inside) (?P<target>.+))?"),
    ("scroll", r"scroll (?P<target>.+) (?P<text>up|down|left|right)"),
    ("drag", r"(?:drag|move) (?P<target>.+?) (?:to )?(?:just )?(?P<side>above|before|below|after) (?P<text>.+)"),
    ("drag", r"(?:drag(?: and drop)?|move) (?P<target>.+?) (?:and drop it )?(?:onto|on to|to|into|over|on) (?P<text>.+)"),
    ("upload", r"(?:upload|attach)(?: the file)? (?P<text>.+?)(?: (?:to|into|in|as|with|using|via) (?P<target>.+))?"),
]  # fmt: skip
# Everyday steps that are short for others.
_SHORTHANDS = {
    rf"search for ({QUOTED})": (r"type \1 into the search box", "press Enter"),
    r"close the (?:dialog|modal|pop-?up)(?: box| window)?": ("click Close in the dialog",),
    r"((?:double[- ]|right[- ])?click)(?: on)? the row with (.+)": (r"\1 the cell \2",),
    r"(?:select|tick|check) (the (?:\w+ )?row\b.*)": (r"tick the checkbox in \1",),
    r"(?:deselect|unselect|untick|uncheck) (the (?:\w+ )?row\b.*)": (r"untick the checkbox in \1",),
}
_CHECK = re.compile(
    r"(?:(?:check|verify|assert|ensure|make sure|expect)(?: that)?|confirm that|wait (?:until|till)) (.+)", re.I
)
_DESCRIPTION = re.compile(r"(the|an?|my|your|its|their|this|that|some|any|all|what|whatever) ", re.IGNORECASE)
MOST_STEPS = 1000


class NotSteps(ValueError):
    """The message is the part that is not a step."""


@dataclass(frozen=True)
class Instruction:
    verb: str
    source: Words
    target: Words | None = None
    words: Words | None = None
    times: int = 1
    side: str = ""
    check: Check | None = None
    keep_as: str | None = None

    @property
    def text(self) -> str:
        return self.words.text if self.words else ""

    @property
    def typed(self) -> str:
        return self.text if self.verb in ("type", "set", "accept", "call") else ""


def parse(task: str) -> list[Instruction]:
    """All of the task, or `NotSteps`."""
    whole = lift_quotes(task)
    clauses = (_LEAD_IN.sub("", " ".join(clause.split())).rstrip(".,。 ") for clause in _SEPARATOR.split(whole.shape))
    steps = [_step(whole.part(shape)) for clause in clauses if clause for shape in _spelled_out(clause)]
    if not 0 < len(steps) <= MOST_STEPS:
        raise NotSteps(task)
    return steps


def _spelled_out(clause: str) -> list[str]:
    for pattern, meanings in _SHORTHANDS.items():
        if found := re.fullmatch(pattern, clause, re.IGNORECASE):
            return [found.expand(meaning) for meaning in meanings]
    return [clause]


def _step(clause: Words) -> Instruction:
    ticks = re.fullmatch(f"(?i)check {QUOTED}(?: in .+)?", clause.shape)
    if not ticks and (found := _CHECK.fullmatch(clause.shape)) and (check := parse_check(clause.part(found[1]))):
        is_plain = check.about == "text" and not (check.subject or check.negated)
        return Instruction("wait" if is_plain else "check", clause, words=check.words, check=check)
    for verb, pattern in _PATTERNS if len(clause.shape) < 2000 else ():
        if found := re.fullmatch(pattern, clause.shape, re.IGNORECASE):
            groups = found.groupdict()
            target, words = (clause.part(groups[name]) if groups.get(name) else None for name in ("target", "text"))
            step = Instruction(
                verb,
                clause,
                target,
                words,
                int(groups.get("times") or 1),
                (groups.get("side") or "").lower(),
                keep_as=groups.get("kept"),
            )
            if verb in ("type", "set") and words and not words.is_quoted and _DESCRIPTION.match(words.shape):
                break  # "type the total" says what to work out, not what to type
            if verb in ("wait", "wait_gone"):
                return replace(step, check=Check("text", words=words, negated=verb == "wait_gone"))
            if verb != "press" or _are_keys(step):
                return step
    raise NotSteps(str(clause))


def _are_keys(step: Instruction) -> bool:
    """ "Press Enter" means the key, and "press Next" a button."""
    try:
        keys = key_names(split_keys(step.text))
    except ActionFailed:
        return False
    also_a_label = (
        step.text.lower() in ("next", "menu", "add", "apps", "option", "plus", "prior", "pause")
        and " key" not in step.source.shape
    )
    return bool(keys) and not also_a_label and all(key in MODIFIERS for key in keys[:-1])
