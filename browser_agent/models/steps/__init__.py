"""The built-in model: follows explicit steps in plain English, with no key, download or GPU."""

from .model import StepModel

__all__ = ["StepModel"]
