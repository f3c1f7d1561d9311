"""Reads a screen with a local model. Needs the `ocr` extra."""
