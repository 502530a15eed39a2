"""Writes the stub that gives each job's keywords their types, from the jobs' tables of parameters."""

import importlib
import sys
from pathlib import Path
from typing import Any

HEAD = """\
from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, Required, TypedDict

from numpy.typing import NDArray

_Path = str | PathLike[str]
_Input = _Path | NDArray[Any]
"""

TYPES = {
    "path": "_Input",
    "points": "_Input | Sequence[Sequence[float]]",
    "numbers": "str | float",
    "str": "str | float",
    "frame range": "str | slice | range",
    "value range": "str | Sequence[float] | NDArray[Any]",
}


def annotation(row: dict[str, Any]) -> str:
    one: str = TYPES.get(row["type"], row["type"])
    if row["type"] == "path" and row["is_output"]:
        one = "_Path"
    if row["type"] == "numbers" and not row["is_list"]:
        one = "str | Sequence[int] | NDArray[Any]"
    if row["choices"]:
        one = f"Literal{row['choices']}"
    kind = f"{one} | Sequence[{one}]" if row["is_list"] else one
    return f"Required[{kind}]" if row["is_required"] else f"{kind} | None"


def main(package: Path) -> None:
    sys.path.insert(0, str(package))
    native = importlib.import_module("_native")
    lines = [HEAD]
    for job in native.jobs():
        lines.append(f"class {job.title()}(TypedDict, total=False):")
        for row in filter(lambda one: one["in_calls"], native.keywords(job)):
            lines += [f"    {row['name'].replace('-', '_')}: {annotation(row)}", f"    {row['help']!r}"]
        lines.append("")
    (package / "_keywords.pyi").write_text("\n".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
