"""What markers claim, read from source that is never imported.

`scan` is the way in. It finds a file's tests as pytest would (`collection`), reads the marks on each
(`marks`), and says which IDs a value could link where it cannot tell (`possible_ids`).

They work on `values`, which stand for what the source would compute. `evaluate` makes those from
statements, with `bindings`, `expressions` and `calls`. `namespaces` and `modules` follow imports.

`written` lists a file's markers whatever becomes of them.
`locate` and `bodies` stand apart, and need only one file's syntax tree.
"""
