"""Tabs, and what happens in them over time: traffic, navigation, settling, downloads and crashes."""
