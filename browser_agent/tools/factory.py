"""From settings to tools."""

from __future__ import annotations

from browser_agent.core.errors import SettingsError
from browser_agent.core.toolbox import ToolSet
from browser_agent.settings import Settings

from .commands import CommandTools
from .files import FileTools
from .functions import Functions
from .mcp_servers import servers_in


def tool_sets(settings: Settings) -> list[ToolSet]:
    return [*own_tool_sets(settings), *(servers_in(settings.mcp_config) if settings.mcp_config else ())]


def own_tool_sets(settings: Settings) -> list[Functions]:
    if settings.command and "commands" not in settings.tools:
        raise SettingsError("--command needs --tools commands.")
    if settings.root and not {"files", "commands"} & set(settings.tools):
        raise SettingsError("--root needs --tools files, or --tools commands.")
    sets: list[Functions] = [FileTools(*settings.root)] if "files" in settings.tools else []
    return [*sets, CommandTools(*settings.command, roots=settings.root)] if "commands" in settings.tools else sets
