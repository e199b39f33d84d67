"""Call the tools of `codegenie mcp` with the SDK's own client, and print the answers as JSON.

It runs in a process of its own, since the SDK is not installed beside our tests.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main(calls):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "pytest_codegenie", "mcp"], env=dict(os.environ)
    )
    async with Client(server) as client:
        listed = await client.list_tools()
        answers = {"tools": {tool.name: tool.annotations.read_only_hint for tool in listed.tools}}
        for label, (name, arguments) in calls.items():
            result = await client.call_tool(name, arguments)
            answers[label] = result.content[0].text if result.is_error else result.structured_content
    print(json.dumps(answers))


asyncio.run(main(json.loads(sys.argv[1])))
