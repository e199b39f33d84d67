# Claude Code. The flags are from its CLI reference, and were not run against the real program.
schema: codegenie.harness/1
name: claude-code
# The prompt goes to standard input, since --tools would take an argument after it for a tool's name.
command:
  - claude
  - --print
  # Only this format shows each tool call, and it needs --verbose.
  - --output-format
  - stream-json
  - --verbose
  - --no-session-persistence
  # --tools does not cover MCP servers. With no --mcp-config, this leaves them all out.
  - --strict-mcp-config
tools_off_args: [--tools, ""]
read_only_args: [--tools, Read]
version_command: [claude, --version]
guidance:
  names: [CLAUDE.md, .claude/CLAUDE.md, ".claude/rules/**/*.md", AGENTS.md, .claude/AGENTS.md]
  shadow_file: CLAUDE.local.md
