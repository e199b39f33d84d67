"""Compare a shipped JSON Schema with the record that declares its format."""

from pydantic import TypeAdapter

from pytest_codegenie.schemas import load_schema


def assert_schema_matches(schema_name, record_type, converted=()):
    """Assert that both have the same fields, types and choices at every level.

    `converted` names the fields that are stored in another shape than the record holds them in.
    """
    shipped = load_schema(schema_name)
    declared = TypeAdapter(record_type).json_schema()
    differences = list(Comparison(shipped, declared, converted).differences(schema_name, shipped, declared))
    assert not differences, "\n".join(differences)


class Comparison:
    def __init__(self, shipped, declared, converted):
        self.shipped = shipped
        self.declared = declared
        self.converted = converted

    def differences(self, place, shipped, declared):
        shipped = flattened(shipped, self.shipped)
        declared = flattened(declared, self.declared)
        for key in ("type", "enum"):
            if shipped[key] and declared[key] and shipped[key] != declared[key]:
                yield f"{place}: {key} {shipped[key]} is shipped, and {declared[key]} declared"
        if shipped["enum"] and not declared["enum"]:
            yield f"{place}: the choices {shipped['enum']} are shipped, and none declared"
        yield from self.differences_in_fields(place, shipped, declared)
        for key in ("items", "additionalProperties"):
            if isinstance(shipped.get(key), dict) and isinstance(declared.get(key), dict):
                yield from self.differences(f"{place}[]", shipped[key], declared[key])

    def differences_in_fields(self, place, shipped, declared):
        described = shipped.get("properties", {})
        fields = declared.get("properties", {})
        # The writer adds the name of the format.
        names = {*described, *shipped.get("required", ())} - {"schema"}
        for name in sorted(names - fields.keys()):
            yield f"{place}.{name} is shipped, and not declared"
        # A schema may list only the required fields of an inner object.
        if described:
            for name in sorted(fields.keys() - names - {"schema"}):
                yield f"{place}.{name} is declared, and not shipped"
        for name in sorted(described.keys() & fields.keys() - {"schema", *self.converted}):
            yield from self.differences(f"{place}.{name}", described[name], fields[name])


def flattened(schema, root):
    """Follow references and join alternatives. `type` and `enum` become sets, without null."""
    if "$ref" in schema:
        return flattened(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    types = schema.get("type", [])
    if isinstance(types, str):
        types = [types]
    choices = schema.get("enum", [])
    if "const" in schema:
        choices = [schema["const"]]
    flat = schema | {"type": set(types) - {"null"}, "enum": set(choices) - {None}}
    for alternative in schema.get("anyOf", []) + schema.get("oneOf", []):
        other = flattened(alternative, root)
        flat = other | flat | {key: flat[key] | other[key] for key in ("type", "enum")}
    return flat
