"""What the agent can call beside the page: Python functions, MCP servers, files and commands."""
