"""Thin entry points over the library. Nothing else imports them."""
