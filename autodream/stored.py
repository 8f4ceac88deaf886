"""Versioned JSON files of our own, and readable validation errors."""

import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from autodream.errors import AutodreamError, NewerFormatError
from autodream.files import content_of, write_atomically


class Model(BaseModel):
    # A command uses few of the models, so each builds its validator on first use.
    model_config = ConfigDict(defer_build=True)


class Stored(Model):
    """A subclass that changes its format raises the default of `version`."""

    version: int = 1

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.parse(content_of(path), path)

    @classmethod
    def parse(cls, content: bytes | None, path: Path) -> Self:
        """The stored value, or the defaults if there is no file."""
        if content is None:
            return cls()
        known = cls.model_fields["version"].default
        try:
            data = json.loads(content)
            if isinstance(data, dict) and isinstance(data.get("version"), int) and data["version"] > known:
                raise NewerFormatError(path, data["version"], known)
            return cls.model_validate(data)
        except (ValueError, RecursionError) as error:
            cause = "; ".join(explain(error)) if isinstance(error, ValidationError) else error
            raise AutodreamError(
                f"{path} is damaged ({cause}). Restore it from a backup, or move it away to start it afresh."
            ) from None

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()

    def save(self, path: Path) -> None:
        write_atomically(path, self.to_bytes())


def explain(error: ValidationError) -> list[str]:
    """One line a problem, without the input, which may be large or secret."""
    lines = []
    for problem in error.errors(include_input=False):
        where = ".".join(str(part) for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        lines.append(f"{where}: {message}" if where else message)
    return lines
