"""The names that the sync and the async API have in common."""

from .batch.results import BatchResult, TaskResult
from .core import actions, events
from .core.capabilities import Aim, PageReader, Scope
from .core.errors import (
    ActionFailed,
    BrowserAgentError,
    BrowserError,
    EndRun,
    ModelError,
    RecordError,
    ScreenshotError,
    SearchError,
    SettingsError,
    TargetError,
)
from .core.placeholders import Secret
from .core.protocols import Brief, Conversation, Model, Operator
from .core.results import (
    Decision,
    Download,
    Effect,
    Observation,
    Outcome,
    Result,
    RunFailed,
    Screenshot,
    Step,
    Usage,
    View,
)
from .core.targets import Element, Point, Target
from .models.families import register_family
from .models.families.family import Family
from .models.families.replies import UnusableReply
from .models.scripted import ScriptedModel
from .models.steps import StepModel
from .models.vision import VisionModel
from .operators.browser.page.markdown import Readable
from .tools.commands import CommandTools
from .tools.files import FileTools
from .tools.functions import Functions
from .tools.mcp_servers import MCPServer
from .web_search.search import SearchResult

__all__ = [
    "ActionFailed",
    "Aim",
    "BatchResult",
    "Brief",
    "BrowserAgentError",
    "BrowserError",
    "CommandTools",
    "Conversation",
    "Decision",
    "Download",
    "Effect",
    "Element",
    "EndRun",
    "Family",
    "FileTools",
    "Functions",
    "MCPServer",
    "Model",
    "ModelError",
    "Observation",
    "Operator",
    "Outcome",
    "PageReader",
    "Point",
    "Readable",
    "RecordError",
    "Result",
    "RunFailed",
    "Scope",
    "Screenshot",
    "ScreenshotError",
    "ScriptedModel",
    "SearchError",
    "SearchResult",
    "Secret",
    "SettingsError",
    "Step",
    "StepModel",
    "Target",
    "TargetError",
    "TaskResult",
    "UnusableReply",
    "Usage",
    "View",
    "VisionModel",
    "actions",
    "events",
    "register_family",
]  # fmt: skip
