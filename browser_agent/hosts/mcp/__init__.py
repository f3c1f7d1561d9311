"""`browser-agent mcp`: the browser for any MCP client."""
