"""Advice that names a flag or an argument, put in the words of the console's page."""

import re

from browser_agent.models.steps.model import HOW_TO_SET_A_MODEL

_ADVICE = {
    re.escape(HOW_TO_SET_A_MODEL): "Set one under Model, or see How to write steps.",
    r"Give --model and --base-url, or set \w+ and OPENAI_BASE_URL": "Fill in its Name and Base URL",
    r"Set base_url= \(--base-url, OPENAI_BASE_URL\)": "Fill in Base URL under Model",
    r"(?:add its format with register_family, )?(or s|S)et family= \(--family\)": r"\1et Family under Model",
    r"`browser-agent doctor`": "Save and check",
    r"\(api_key=, or OPENAI_API_KEY\)": "under Model",
    r"Set OPENAI_API_KEY": "Fill in Key under Model",
    r"the model's timeout \(timeout=, --model-timeout\)": "Reply time-out under Model",
    r"For a server of your own, use --ignore-https-errors, or ignore_https_errors=True": (
        "The console's browser accepts only trusted certificates. For a server of your own, open its http:// address, "
        "or put ignore-https-errors = true in the project's settings and start the console again"
    ),
    r"Write \{\{PASSWORD\}\} in the task, and declare it with .* or --secret PASSWORD": (
        "To get a recording, take over and sign in first, then run the rest of the task"
    ),
    r"Declare it, or write": "Write the value in its place, or write",
    r"Name one: Secret\(.*": "Fill in the start address.",
    r"--family (\S+) offers": r"Family \1 offers",
    r"--family\b": "Family",
    r"--coordinates\b": "Coordinates",
    r"--longest-side\b": "Longest side",
    r"--model-timeout\b": "Reply time-out",
    r"--max-steps\b": "Step limit",
}


def in_console_words(message: str) -> str:
    for pattern, advice in _ADVICE.items():
        message = re.sub(pattern, advice, message)
    return message
