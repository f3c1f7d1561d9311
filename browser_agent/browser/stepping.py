"""One action from start to finish: baseline, input, settling, and the account of what happened."""

from __future__ import annotations

import contextlib
import time

from ..core import actions
from ..core.addresses import origin_of
from ..core.errors import ActionFailed, TargetError
from ..core.results import Effect, Outcome
from ..core.targets import Point, Target
from ..core.text import quote
from .acting import MOVED, Performance
from .aiming import Plan
from .effects import Baseline, consequences, refusals
from .elements import Focus, Spot
from .formats import FORMATS
from .frames import Surface
from .navigation import load
from .options_list import Option
from .panels import ListLayout
from .resolving import lasting_target
from .settling import arm, settle
from .stage import Stage
from .tab import TROUBLE, Interrupted, Tab
from .widgets import AddressBar, OptionList, TextEntry

_WHEEL_FRAMES = 6  # a wheel event returns before the page has begun to scroll


async def carry_out(stage: Stage, plan: Plan, action: actions.Operation, baseline: Baseline) -> Outcome:
    tab, started = plan.tab, time.monotonic()
    target, end_target = await _targets(stage, plan, action)
    frames = [*(part.surface for part in (plan.spot, plan.end, plan.focus) if part), *stage.surfaces()]
    await arm(tab, frames)
    performance = Performance(stage, plan)
    cut_short = False
    try:
        await performance.run(action)
    except Interrupted:  # by what the input itself set off
        cut_short = isinstance(action, actions.Type) and not action.text.endswith("\n")
    sent = time.monotonic()
    activity = await settle(
        stage.tabs, frames, since=started, awaited_frames=_WHEEL_FRAMES if isinstance(action, actions.Scroll) else 1
    )

    if activity.missed:
        raise TargetError(MOVED)
    if activity.opens_chooser and not isinstance(action, actions.Upload):
        await stage.tabs.until(lambda: tab.chooser, 1)

    if performance.typed_into:
        baseline.element = performance.typed_into.element
    only_pixels_tell = isinstance(action, actions.Hover | actions.Drag | actions.Hotkey | actions.Wait)
    baseline.activity, baseline.only_pixels_tell = activity, only_pixels_tell or bool(plan.spot and plan.spot.painted)
    effect = await baseline.effect(stage)
    if isinstance(action, actions.Type) and action.origins and effect.value:
        redactor = stage.scope.redactor
        if len(effect.value) > 3 and redactor.for_model(effect.value) == effect.value:
            redactor.hide(effect.value)  # the field has cut or rewritten the secret
    now = stage.tabs.current
    said = consequences(effect, now, activity.messages)
    opened = await _open_widgets(stage, plan, action, effect)
    if (
        stage.allow_list
        and effect.url
        and origin_of(effect.url)
        and not effect.tab
        and not stage.allow_list.hosts.allows(effect.url)
    ):
        # It was loaded before the run, and came from a cache with no request to stop.
        stage.allow_list.blocked_pages.append(effect.url)
        await load(now, now.page.goto("about:blank"))
    blocked_page, blocked_frame = refusals(stage)
    failure: object = blocked_page or (now.traffic.failure and f"the page could not be loaded: {now.traffic.failure}")
    failure = (
        failure or (now is not tab and tab.crashed and "the page crashed") or (cut_short and "typing was cut short")
    )
    said += filter(None, [_value_note(action, plan, effect), opened, blocked_frame, str(failure or "")])
    if not said and effect.requested and not effect.changed:
        said = ["a request was sent, and nothing changed on the page"]
    elif not said:
        said = ["the page changed"] if effect.changed else ["nothing changed"] if effect.changed is False else []
    return Outcome(
        message=f"{performance.did}: {'; '.join(said)}." if said else f"{performance.did}.",
        ok=not failure,
        target=target,
        end_target=end_target,
        position=_position(plan, plan.spot),
        end_position=_position(plan, plan.end),
        effect=effect.model_copy(update={"changed": True}) if opened else effect,
        done_as=None if action is plan.asked else action,
        in_widget=bool(opened)
        and isinstance(action, actions.Click)
        and isinstance(stage.widget, OptionList)
        and stage.widget.kind == "select",
        action_seconds=sent - started,
        settle_seconds=time.monotonic() - sent,
    )


def _position(plan: Plan, spot: Spot | None) -> Point | None:
    return plan.geometry.point(spot.x, spot.y) if spot else None


async def _targets(stage: Stage, plan: Plan, action: actions.Operation) -> tuple[Target | None, Target | None]:
    task = stage.scope.recorded_task
    spot = plan.spot or (Spot(plan.focus.surface, 0, 0, plan.focus.element) if plan.focus else None)

    async def describe(spot: Spot | None, given: object) -> Target | None:
        if spot is None or spot.element is None:
            return None
        if isinstance(given, Target) and given.lasting:
            return given
        if task is None:
            return spot.element.target
        return (
            await lasting_target(stage, spot, task, exact_place=isinstance(action, actions.Drag)) or spot.element.target
        )

    return await describe(spot, actions.place_of(action)), await describe(plan.end, actions.place_of(action, "to"))


def _value_note(action: actions.Operation, plan: Plan, effect: Effect) -> str:
    if isinstance(action, actions.Type) and effect.value is not None:
        return (
            "it holds that text" if effect.value == action.text.rstrip("\n") else f"it now holds {quote(effect.value)}"
        )
    if isinstance(action, actions.Click) and plan.element and plan.element.editable and not effect.left_the_page:
        like = FORMATS.get(plan.element.kind)
        return f"it has the focus, and takes typed text like {like}" if like else "it has the focus"
    return ""


async def _open_widgets(stage: Stage, plan: Plan, action: actions.Operation, effect: Effect) -> str:
    """Puts our stand-in in the place of a native pop-up that the action opened, and says so."""
    tab, screen = stage.tabs.current, (plan.geometry.width, plan.geometry.height)
    if isinstance(action, actions.NewTab) and action.url is None:
        stage.open_widget(AddressBar(TextEntry(), screen[0]))
    if tab is not plan.tab or tab.dialog or tab.traffic.loading or effect.reloaded:
        return ""
    if tab.chooser:
        return _offer_files(stage, plan, tab)
    with contextlib.suppress(*TROUBLE):
        # Whatever follows in the same reply was decided before this action, and expects its small changes.
        for surface in {part.surface for part in (plan.spot, plan.focus) if part} if stage.look else ():
            await surface.ask("excuse")
        by_hand = isinstance(action, actions.Pointing | actions.Hotkey | actions.Type) and action is plan.asked
        if by_hand and (plan.focus or (plan.element and plan.element.kind in ("select", *FORMATS)) or _suggests(plan)):
            return await _replace_pop_up(stage, plan, await stage.elements.focus(tab))
    return ""


def _suggests(plan: Plan) -> bool:
    return bool(plan.element and plan.element.role == "combobox")


async def _replace_pop_up(stage: Stage, plan: Plan, focus: Focus) -> str:
    if not (focus.widget and focus.element):
        return ""
    kind = focus.widget["kind"]
    if kind != "datalist":
        await focus.surface.ask("swallowEscape")
        await stage.keyboard.press(plan.tab, ["Escape"])
        await Surface.of(plan.tab).ask("nextFrame")
    elif stage.look is None or isinstance(plan.asked, actions.Hotkey):
        return ""
    every = [Option(**option) for option in focus.widget.get("options", ())]
    if not (options := [option for option in every if not option.hidden]):
        return ""
    box = focus.surface.outward_box(focus.widget["box"])
    anchor = (*plan.geometry.mouse(*box[:2]), *plan.geometry.mouse(*box[2:]))
    layout = ListLayout.beside(
        anchor, [option.label for option in options], (plan.geometry.width, plan.geometry.height)
    )
    widget = OptionList(kind, options, layout, focus.element.target)
    if (selected := focus.widget.get("selected", -1)) >= 0 and not every[selected].hidden:
        widget = widget.showing(options.index(every[selected]))
    stage.open_widget(widget)
    return "its list opened" if kind == "select" else "suggestions are shown"


def _offer_files(stage: Stage, plan: Plan, tab: Tab) -> str:
    if not stage.scope.files:
        tab.chooser = None
        raise ActionFailed("that opens a file chooser, and the user listed no files for this run", sent=True)
    names = [file.name for file in stage.scope.files]
    x, y = plan.geometry.mouse(plan.spot.x, plan.spot.y) if plan.spot else (plan.geometry.width / 2, 40)
    layout = ListLayout.beside((x - 20, y - 16, x + 200, y + 16), names, (plan.geometry.width, plan.geometry.height))
    stage.open_widget(OptionList("files", [Option(name) for name in names], layout))
    return "the file chooser opened"
