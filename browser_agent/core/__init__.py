"""Actions, targets, events, the gate and the loop. Imports neither Playwright nor openai."""
