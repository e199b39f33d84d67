# Codex. The flags are from its documentation, and were not run against the real program.
schema: codegenie.harness/1
name: codex
# With no prompt among its arguments, it reads one from standard input.
command: [codex, exec, --json, --ephemeral, --sandbox, read-only]
# It reads files through its shell, so the other scenarios keep that.
tools_off_args: [--config, features.shell_tool=false]
version_command: [codex, --version]
guidance:
  names: [AGENTS.md, AGENTS.override.md]
