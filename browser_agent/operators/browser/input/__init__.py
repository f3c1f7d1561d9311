"""Acting on a page: aiming, sending input, and finding out what followed."""
