"""The fronts for coding agents: their hooks, an MCP server, a skill, and the settings that add those."""
