"""What a request cost, by the price table that comes with genai-prices. Nothing is fetched."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from browser_agent.core.results import Usage


def priced(usage: Usage, model: str, address: str) -> Usage:
    """Unchanged unless the table knows that model at that provider."""
    is_own_server = re.fullmatch(r"[^.]*|[\d.]+", urlsplit(address).hostname or "")
    if usage.cost is not None or not usage.tokens or is_own_server:
        return usage
    import genai_prices  # slow

    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens, cache_read_tokens=usage.cached_tokens, output_tokens=usage.output_tokens
    )
    try:
        price = genai_prices.calc_price(counts, model, provider_api_url=address)
    except (LookupError, ValueError):
        return usage
    return usage.model_copy(update={"cost": float(price.total_price)})
