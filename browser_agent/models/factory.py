"""From settings to models."""

from browser_agent.core.errors import SettingsError
from browser_agent.core.protocols import Model
from browser_agent.settings.schema import PREFIX, Settings, revealed

from .steps import StepModel
from .vision import VisionModel


def make_model(settings: Settings) -> Model:
    if settings.replay == "strict" and settings.recording:  # no model is called, so none need be reachable
        return StepModel()
    return make_vision_model(settings) if settings.model else StepModel()


def make_vision_model(settings: Settings) -> VisionModel:
    if not settings.model:
        raise SettingsError(f"No model is set. Give --model and --base-url, or set {PREFIX}MODEL and OPENAI_BASE_URL.")
    return VisionModel(
        settings.model,
        base_url=settings.base_url,
        api_key=revealed(settings.api_key),
        family=settings.family,
        api=settings.api,
        instructions=settings.instructions,
        system_prompt=settings.system_prompt,
        language=settings.language,
        coordinates=settings.coordinates,
        longest_side=settings.longest_side,
        max_images=settings.max_images,
        max_tokens=settings.max_tokens,
        timeout=settings.model_timeout,
    )


def make_planner(settings: Settings) -> VisionModel | None:
    if not settings.planner:
        return None
    key = revealed(settings.planner_api_key) or ("" if settings.planner_base_url else revealed(settings.api_key))
    base_url = settings.planner_base_url or settings.base_url
    return VisionModel(
        settings.planner, base_url=base_url, api_key=key, family="general", timeout=settings.model_timeout
    )
