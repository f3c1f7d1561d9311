"""Recordings: made from a finished run, replayed with no model, exported as a Playwright test."""
