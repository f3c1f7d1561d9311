"""Talking to an OpenAI-compatible server: its two APIs, its refusals and its quirks."""
