"""MiniWoB++ with the configured model, scored by each page's own reward. Needs `pip install --no-deps miniwob`.

solved:  the page gave a positive reward.
wrong:   the page gave none or less, after the agent had ended the episode or claimed success.
refused: the agent ended unfinished, and the episode was still open.
"""

import argparse
import importlib.util
from collections import Counter
from pathlib import Path

from browser_agent import BrowserOperator, GUIAgent, SettingsError
from browser_agent.models.factory import make_model
from browser_agent.settings import load_settings

START = "seed => { Math.seedrandom(seed); core.EPISODE_MAX_TIME = 3600000; core.startEpisodeReal(); }"
# The score and the countdown are not the agent's to see.
HIDDEN = "#reward-display, #click-canvas { display: none !important }"


def episode(browser, settings, file, seed):
    page = browser.page
    page.goto(file.as_uri())
    page.evaluate(START, seed)
    utterance = page.evaluate("core.getUtterance()")
    page.add_style_tag(content=HIDDEN)
    task = utterance["utterance"] if isinstance(utterance, dict) else utterance
    agent = GUIAgent(browser, make_model(settings), max_steps=min(settings.max_steps, 30), timeout=settings.timeout)
    steps, claimed, ended, reward = 0, False, False, 0
    try:
        for event in agent.stream(task.replace("{{", "\\{{")):
            if (
                event.kind == "decided"
                and ended
                and any(action.kind != "finished" for action in event.decision.actions)
            ):
                agent.stop()  # a click now would start another episode
            elif event.kind == "acted" and not ended:
                steps += 1
                ended, reward = (
                    (False, 0)
                    if event.outcome.effect.dialog
                    else page.evaluate("[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]")
                )
            elif event.kind == "ended":
                claimed = event.result.status == "finished"
    except SettingsError:
        pass  # the built-in model does not take it for steps
    verdict = "solved" if reward > 0 else "wrong" if ended or claimed else "refused"
    return task, Counter({verdict: 1, "steps": steps, "denied claims": claimed and reward <= 0})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--tasks", nargs="+", help="default: all")
    arguments, settings = parser.parse_args(), load_settings()
    folder = Path(importlib.util.find_spec("miniwob").submodule_search_locations[0]) / "html/miniwob"
    files = [file for file in sorted(folder.glob("*.html")) if not arguments.tasks or file.stem in arguments.tasks]
    total = Counter()
    with BrowserOperator.launch(viewport=(500, 400)) as browser:
        for file in files:
            counts = Counter()
            for seed in arguments.seeds:
                task, result = episode(browser, settings, file, seed)
                counts += result
                if result["wrong"]:
                    print(f"  wrong at seed {seed}: {task}")
            total += counts
            print(
                f"{file.stem:32}",
                *(f"{counts[name]} {name}" for name in ("solved", "refused", "wrong", "steps", "denied claims")),
                sep="  ",
                flush=True,
            )
    print(f"{len(files)} tasks, {len(files) * len(arguments.seeds)} episodes:", dict(total))


if __name__ == "__main__":
    main()
