"""A client's JSON Schema as a type that `extract` can check."""

from typing import Annotated, Any

import jsonschema
from pydantic import AfterValidator, WithJsonSchema

from browser_agent.core.errors import SettingsError


def checked_type(schema: dict[str, Any]) -> Any:
    if '"$ref"' in repr(schema).replace("'", '"'):  # a $ref could make the validator fetch an address
        raise SettingsError("Write the schema out in full, without $ref.")
    try:
        jsonschema.Draft202012Validator.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise SettingsError(f"json_schema is not a valid JSON Schema: {error.message}") from None

    def check(value: Any) -> Any:
        for error in jsonschema.Draft202012Validator(schema).iter_errors(value):
            raise ValueError(f"{error.json_path}: {error.message}")
        return value

    return Annotated[Any, AfterValidator(check), WithJsonSchema(schema)]
