"""What the settings are, and where they come from. The factories of models and operators put them to use."""

from .schema import Settings, flag
from .sources import load_guards, load_settings

__all__ = ["Settings", "flag", "load_guards", "load_settings"]
