"""Ways to write what an author would take for a definition. `{id}` and `{text}` are filled in."""

#: The file's suffix, and its text.
DISGUISES = [
    (".md", form)
    for form in [
        "- ({id}) {text}",
        "- `({id})` {text}",
        '- "{id}" {text}',
        "- «{id}» {text}",
        "- <{id}> {text}",
        "- {id}, {text}",
        "- {id} → {text}",
        "- {id}; {text}",
        "- **[MUST]** {id} {text}",
        "- [P1] {id}: {text}",
        "- [new] {id}: {text}",
        "- NEW {id}: {text}",
        "- :white_check_mark: {id}: {text}",
        "- ![done](a.png) {id}: {text}",
        "- ~~OLD-7~~ {id}: {text}",
        "- Functional requirement {id}: {text}",
        "- 🔥🔥🔥🔥🔥🔥🔥🔥🔥🔥🔥🔥🔥🔥 {id}: {text}",
        "\x1b[1m- {id}\x1b[0m {text}",
        "a. {id}: {text}",
        "(iv) {id}: {text}",
        "Text:\n\n    - **{id}**: {text}",
        "[{id}]: # ({text})",
        "[^{id}]: {text}",
        "> [!IMPORTANT] {id}: {text}",
        '!!! note "{id}"\n    {text}',
        "::: {{.requirement #{id}}}\n{text}\n:::",
        "```{{req}} Title\n:id: {id}\n\n{text}\n```",
        "```python\nx = 1\n\n- **{id}** {text}\n\n```python\ny = 2\n```",
        "### Title\n\n**MID**: abc \\\n**UID**: {id}\n\n{text}",
        "- {id}\n\n{text}",
        "+----+----+\n| ID | Text |\n+====+====+\n| {id} | {text} |\n|    |    |\n+----+----+",
        "│ {id} │ {text} │",
        "|| ID || Text ||\n|{id}|{text}|",
        "| Area | Level | ID | Note |\n|-|-|-|-|\n| Door | High | {id} | {text} |",
        "  ID      Text\n  ------- ------\n  ({id})  {text}",
        "<table>\n<tr>\n<td><p><code>({id})</code></p></td>\n<td>{text}</td>\n</tr>\n</table>",
        '<section><article class="r"><header>{id}</header>{text}</article></section>',
        '<req id="{id}">{text}</req>',
    ]
] + [
    (".csv", "ID,Description\n{id},"),
    (".csv", "{id}"),
    (".csv", 'ID;Description\n"({id})";"{text}"'),
    (".yaml", "items:\n  - code: x\n    identifier: ({id})\n    wording: {text}"),
    (".yaml", "- {id} {text}"),
    (".yaml", "- [{id}, {text}]"),
    (".json", '[["{id}", "{text}"]]'),
    (".json", '{{"rows": [{{"n": 1, "ItemID": "{id}", "wording": "{text}"}}]}}'),
    (".toml", "[[item]]\nid = '{id}'\nstatement = '{text}'"),
    (".rst", ".. req:: Title\n   :id: {id}\n\n   {text}"),
    (".rst", ".. item:: {id} Title\n\n   {text}"),
    (".adoc", "* *{id}*: {text}"),
    (".html", "<html><body><h1>Spec</h1><ul><li><b>{id}</b> {text}</li></ul></body></html>"),
    (".xml", "<spec><item><id>{id}</id><text>{text}</text></item></spec>"),
    (".tex", "\\item[\\textbf{{{id}}}] {text}"),
    (".feature", "Feature: x\n  @{id}\n  Scenario: {text}"),
    (".org", "** TODO {id} {text}"),
    (".spec", "{id}: {text}"),
]

#: Ways to spell an ID. `{n}` is its number.
SPELLINGS = [
    "REQ-{n}",
    "REQ_{n}",
    "REQ {n}",
    "REQ #{n}",
    "REQ–{n}",
    "REQ-{n}.Card",
    "req-{n}",
    "REQ-TÜR-{n}",
    "REQ\u200e-{n}",
    "NFR-{n}",
]

#: IDs of other families. They count where their text says "shall".
FOREIGN_SPELLINGS = ["PRÜF-{n}", "ТРБ-{n}", "RЕQ-{n}", "要件-{n}", "ΑΠ-0{n}", "KET-HT{n}"]
