"""`VisionModel`: any vision model behind an OpenAI-compatible endpoint."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, Literal, get_args

from browser_agent.core.addresses import origin_of, public_part
from browser_agent.core.capabilities import Screen
from browser_agent.core.errors import SettingsError
from browser_agent.core.protocols import Brief
from browser_agent.core.results import Screenshot

from .api.channel import Channel
from .api.chat import ChatApi
from .api.endpoint import OPENAI_URL, Client, Endpoint
from .api.quirks import Quirks
from .api.responses import ComputerTool, ResponsesApi
from .dialogue import Dialogue
from .families import family_for
from .families.family import Coordinates, Family, Language
from .images import LONGEST_SIDE, Size, enlarged, size_to_send

Api = Literal["chat", "responses"]
_SERVED_BY_OPENAI = re.compile(r"(ft:)?((chat)?gpt-(?!oss)|o\d($|-)|computer-use)")


class VisionModel:
    """`base_url` and `api_key` default to OPENAI_BASE_URL and OPENAI_API_KEY. `api_key=""` sends none."""

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        family: str | Family | None = None,
        api: Api | None = None,
        instructions: str | None = None,
        system_prompt: str | None = None,
        language: Language = "en",
        coordinates: Coordinates | None = None,
        longest_side: int = LONGEST_SIDE,
        max_images: int = 5,
        max_tokens: int | None = None,
        timeout: float = 120,
        headers: Mapping[str, str] | None = None,
        extra_body: Mapping[str, Any] | None = None,
    ) -> None:
        self.name = name
        self.family = family_for(name, family)
        self.api = api or ("responses" if self.family.computer_tool else "chat")
        self.instructions = instructions
        self.system_prompt = system_prompt
        self.language = language
        self.coordinates = coordinates or self.family.coordinates
        self.longest_side = longest_side
        self.max_images = max_images
        self.max_tokens = max_tokens or self.family.max_tokens
        self.extra_body = dict(extra_body or {})
        key = os.environ.get("OPENAI_API_KEY") if api_key is None else api_key
        self.endpoint = Endpoint(_base_url(name, base_url), (key or "").strip() or None, dict(headers or {}), timeout)
        self._check()

    def __repr__(self) -> str:
        return f"VisionModel({self.name!r}, base_url={self.endpoint.address!r}, family={self.family.name!r})"

    @property
    def credentials(self) -> list[str]:
        return self.endpoint.credentials

    @property
    def _seems_ollama(self) -> bool:
        """By its port or host. Elsewhere, its first reply tells."""
        return re.search(r"://[^/]*(ollama|:11434\b)", self.endpoint.address) is not None

    def check_that_it_calls_tools(self) -> None:
        if not self.family.calls_tools:
            raise SettingsError(
                f"{self.name} is of the family {self.family.name}, whose actions are fixed, so it cannot call tools. "
                "Leave the tools out, or use a Qwen model or one that answers with marks."
            )

    def begin(self, brief: Brief) -> Dialogue:
        return Dialogue(self, self.open_channel(acting_on=brief.screen), brief)

    def open_channel(self, *, acting_on: Screen | None = None) -> Channel:
        """A connection of its own, for a run on that kind of screen, or else for single questions."""
        # Checked only now, since a replay needs no key.
        if self.endpoint.address == OPENAI_URL and not self.endpoint.api_key:
            raise SettingsError(f"{self.name} on OpenAI needs a key. Set OPENAI_API_KEY.")
        client = Client(self.endpoint)
        quirks = Quirks(min(self.max_images, self.family.most_images), self.max_tokens, is_ollama=self._seems_ollama)
        if self.family.name == "gpt":
            quirks.token_field = "max_completion_tokens"
        acting = acting_on is not None
        tool = None
        if acting and self.family.computer_tool:
            kind = "computer_use_preview" if "preview" in self.name else "computer"
            tool = ComputerTool(kind, "browser" if acting_on == "browser" else "linux")
        api = ChatApi(client, quirks) if self.api == "chat" else ResponsesApi(client, quirks, chained=acting, tool=tool)
        return Channel(client, api, quirks, {"model": self.name, **self.family.request, **self.extra_body})

    def image_size(self, screenshot: Screenshot, share: float = 1) -> Size:
        size = screenshot.width, screenshot.height
        longest = self.longest_side if share == 1 else round(min(self.longest_side, max(size)) * share)
        in_pixels = self.coordinates.startswith("pixels")
        sent = size_to_send(size, in_pixels=in_pixels, longest=longest, shortest=self.family.shortest_side)
        is_free = self._seems_ollama or (share == 1 and self.longest_side >= LONGEST_SIDE)
        return enlarged(sent) if in_pixels and self.family.is_enlarged_by_ollama and is_free else sent

    def _check(self) -> None:
        for name, choices in (("api", Api), ("language", Language), ("coordinates", Coordinates)):
            if getattr(self, name) not in get_args(choices):
                raise SettingsError(
                    f"{name} must be one of {', '.join(get_args(choices))}, not {getattr(self, name)!r}."
                )
        if self.max_images < 1 or self.longest_side < 224:
            raise SettingsError("max_images must be at least 1, and longest_side at least 224.")
        if self.family.computer_tool and self.api != "responses":
            raise SettingsError('OpenAI\'s computer tool works only with api="responses".')
        if not re.fullmatch("[!-~]*", self.endpoint.api_key or ""):
            raise SettingsError("The API key holds a space or a character that is not ASCII. Copy it again.")


def _base_url(name: str, given: str | None) -> str:
    url = (given or os.environ.get("OPENAI_BASE_URL") or "").strip()
    if not url and not _SERVED_BY_OPENAI.match(name):
        raise SettingsError(
            f"OpenAI does not serve {name}, so it needs a base URL.\n"
            "Set base_url= (--base-url, OPENAI_BASE_URL), such as http://localhost:8000/v1."
        )
    if url and not origin_of(url):
        shown = public_part(url).removesuffix("://")
        raise SettingsError(
            f"The base URL {shown} must start with http:// or https://, as in http://localhost:8000/v1."
        )
    return re.sub(r"/(chat/completions|responses)/?(?=$|\?)", "", url) or OPENAI_URL
