"""The Chromium operator."""
