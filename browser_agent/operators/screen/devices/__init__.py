"""The back ends. Each is imported only when it is used, since each needs an extra."""
