"""A reply type, as a strict JSON schema for the server and as a compact outline for the model."""

import json
from typing import Any

from msgspec import inspect

_SCALARS = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
}
_LISTS = (inspect.ListType, inspect.VarTupleType)


def strict_schema(kind: inspect.Type) -> dict[str, Any]:
    """No references, defaults or length keywords: some server refuses each of them."""
    if isinstance(kind, inspect.StructType):
        properties = {field.encode_name: strict_schema(field.type) for field in kind.fields}
        return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    if isinstance(kind, _LISTS):
        return {"type": "array", "items": strict_schema(kind.item_type)}
    if isinstance(kind, inspect.LiteralType):
        return {"type": "string" if isinstance(kind.values[0], str) else "integer", "enum": list(kind.values)}
    return {"type": _SCALARS[type(kind)]}


def outline(schema: dict[str, Any]) -> str:
    if "properties" in schema:
        return "{" + ", ".join(f'"{name}": {outline(part)}' for name, part in schema["properties"].items()) + "}"
    if "items" in schema:
        return f"[{outline(schema['items'])}]"
    return "|".join(map(json.dumps, schema["enum"])) if "enum" in schema else str(schema["type"])


def conform(value: object, kind: inspect.Type) -> object:
    """Forgive the slips of a model that no grammar holds: a null, a lone item for a list, a word for a choice."""
    if isinstance(kind, inspect.StructType) and isinstance(value, dict):
        kept = {}
        for field in kind.fields:
            part = conform(value.get(field.encode_name), field.type)
            unknown = isinstance(field.type, inspect.LiteralType) and part not in field.type.values
            if part is not None and (field.required or not unknown):
                kept[field.encode_name] = part
        return kept
    if isinstance(kind, _LISTS) and value is not None:
        items = value if isinstance(value, list) else [value]
        conformed = (conform(item, kind.item_type) for item in items)
        is_numbers = isinstance(kind.item_type, inspect.IntType)
        return [item for item in conformed if item is not None and not (is_numbers and _is_words(item))]
    if isinstance(kind, inspect.LiteralType) and isinstance(value, str):
        return next((choice for choice in kind.values if str(choice).casefold() == value.strip().casefold()), value)
    if isinstance(kind, inspect.StrType) and type(value) in (str, int, float):
        # JSON can spell half a surrogate pair, which no file can hold.
        return str(value).encode(errors="ignore").decode()
    return value


def _is_words(value: object) -> bool:
    return isinstance(value, str) and not value.strip().isdigit()
