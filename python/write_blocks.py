"""Writes the module marey.blocks and the C++ behind it, from the public headers.

usage: write_blocks.py HEADER_FOLDER BLOCKS.cpp BLOCKS.py

Each operation, and each function that takes a `Graph`, becomes a Python function, with the types that it
needs. Defaults and the layouts of records are not read here: they come from the compiled C++.
"""

import keyword
import re
import sys
from dataclasses import replace
from pathlib import Path

import declarations
from declarations import Function, Struct, Variable

OTHER_FUNCTIONS = ("flow_levels", "make_camera", "read_rig", "find_first_pose", "state_from_joints")
OTHER_STRUCTS = ("EngineOptions", "PipelineReport")
NOT_IN_PYTHON = {"EngineOptions": ("tuning", "warn", "note", "observer", "queue"), "TaskReport": ("inputs",)}

ITEMS = {"std::uint8_t": "np.uint8", "int": "np.int32", "float": "np.float32"}
PLAIN = {
    **dict.fromkeys(("int", "unsigned int", "std::uint32_t", "std::int64_t", "std::size_t"), "int"),
    **dict.fromkeys(("float", "double"), "float"),
    "bool": "bool",
    "std::string": "str",
    "std::filesystem::path": "str | PathLike[str]",
    "Size": "tuple[int, int]",
    "Vec3": "_Floats",
    "Graph": "Graph",
    "Engine": "Engine",
    "GreyImage::ConstView": "NDArray[np.uint8]",
}

PYTHON_HEAD = '''\
"""The building blocks of graphs. This file is generated from the C++ headers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._values import Array, Image, List, Opaque, Record, Struct, Value

if TYPE_CHECKING:
    from ._graphs import Engine
    from ._native import Graph

_Floats = Sequence[float] | NDArray[Any]
'''

CPP_TAIL = """\
  };
  return table;
}
EngineOptions engine_options_from(py::handle options) { return Converter().argument<EngineOptions>(options); }
py::object report_as_python(const PipelineReport& report) { return Converter().result(report); }
}
"""


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def docstring(text: str) -> list[str]:
    return [f"    {text!r}"] if text else []


class Writer:
    def __init__(self, found: declarations.Declarations) -> None:
        self.found = found
        self.declared: set[str] = set()
        self.records = {name for name, struct in found.structs.items() if struct.is_portable}
        self.python = [PYTHON_HEAD]
        self.reflections: list[str] = []
        self.table: list[str] = []

    def parse(self, type: str) -> tuple[str, list[str]]:
        """A type's name and its template arguments, with aliases resolved."""
        name, _, arguments = self.found.aliases.get(type, type).partition("<")
        return name, declarations.split(arguments.removesuffix(">"))

    def annotation(self, type: str) -> str:
        """The Python type for a C++ type. Declares what that needs."""
        name, arguments = self.parse(type)
        if name in PLAIN:
            return PLAIN[name]
        if name == "Value":
            return f"Value[{self.kind(arguments[0])}]"
        if name == "std::optional":
            return f"{self.annotation(arguments[0])} | None"
        if name in ("std::vector", "std::array"):
            item = self.annotation(arguments[0])
            return f"Sequence[{item}]" + (" | NDArray[Any]" if item in ("float", "_Floats") else "")
        if name == "std::map":
            return f"Mapping[str, {self.annotation(arguments[1])}]"
        if name in self.found.enums:
            return self.declare_enum(name)
        if name not in self.found.structs:
            raise ValueError(f"the type '{type}' has no Python form")
        self.declare_struct(self.found.structs[name])
        return "NDArray[np.void]" if name in self.records else name

    def kind(self, type: str) -> str:
        name, arguments = self.parse(type)
        if not arguments:
            if self.is_new(name):
                self.python += [f"class {name}(Opaque):", f"    {self.found.structs[name].doc!r}"]
            return name
        return f"{name}[{self.item(arguments[0])}]"

    def item(self, type: str) -> str:
        if type in self.found.concepts:
            if self.is_new(type):
                items = ", ".join(map(self.item, self.found.concepts[type]))
                self.python.append(f"{type} = TypeVar({type!r}, {items})")
        elif type not in ITEMS:
            self.records.add(type)
            self.declare_struct(self.found.structs[type])
        return ITEMS.get(type, type)

    def is_new(self, name: str) -> bool:
        was_declared = name in self.declared
        self.declared.add(name)
        return not was_declared

    def declare_enum(self, name: str) -> str:
        if self.is_new(name):
            words = self.found.enums[name]
            self.python.append(f"{name} = Literal{words}")
            pairs = ", ".join(f'{{{name}::{word}, "{word}"}}' for word in words)
            self.reflections.append(
                f"template <> constexpr EnumWord<{name}> enum_words<{name}>[]{{{pairs}}};"
            )
        return name

    def fields(self, struct: Struct) -> list[Variable]:
        inherited = [one for base in struct.bases for one in self.fields(self.found.structs[base])]
        return inherited + [
            one for one in struct.fields() if one.name not in NOT_IN_PYTHON.get(struct.name, ())
        ]

    def reflect(self, struct: Struct, type: str) -> None:
        """Tells the C++ side a struct's fields. The structured binding fails to compile if one is missing."""
        fields, own = self.fields(struct), struct.fields()
        names = ", ".join(f"field{index}" for index in range(len(own)))
        spell = str if struct.name in self.records else python_name
        visits = " ".join(f'visit("{spell(one.name)}", value.{one.name});' for one in fields)
        self.reflections.append(
            f"template <> struct Fields<{type}> {{\n"
            f'  static constexpr auto name = "{struct.name}";\n'
            f"  static constexpr bool is_record = {str(struct.name in self.records).lower()};\n"
            "  static void each([[maybe_unused]] auto& value, [[maybe_unused]] const auto& visit) {\n"
            + (f"    [[maybe_unused]] auto& [{names}] = value;\n" if own and not struct.bases else "")
            + f"    {visits}\n  }}\n}};"
        )

    def declare_struct(self, struct: Struct) -> None:
        if not self.is_new(struct.name):
            return
        name, fields = struct.name, self.fields(struct)
        if name in self.records:
            for one in fields:
                if one.type in self.found.structs and one.type not in PLAIN:
                    self.item(one.type)
            names = ", ".join(one.name for one in fields)
            lines = [f"class {name}(Struct):", *docstring(f"{struct.doc} Fields: {names}.".strip())]
            lines.append(f"    dtype = np.dtype(_native.call_block('layout of {name}'))")
            self.table.append(f'{{"layout of {name}", bound<layout_of<{name}>>}}')
        else:
            has_defaults = name.endswith("Options") or name == "Lens"
            lines = ["@dataclass(frozen=True, kw_only=True)", f"class {name}:", *docstring(struct.doc)]
            for one in fields:
                field = python_name(one.name)
                default = f" = field(default_factory=lambda: _{name}[{field!r}])" if has_defaults else ""
                lines += [f"    {field}: {self.annotation(one.type)}{default}", *docstring(one.doc)]
            lines += [self.defaults(name, name)] if has_defaults else []
        self.reflect(struct, name)
        self.python += lines

    def defaults(self, name: str, type: str) -> str:
        self.table.append(f'{{"defaults of {name}", bound<defaults_of<{type}>>}}')
        return f"_{name}: dict[str, Any] = _native.call_block('defaults of {name}')"

    def keywords(self, name: str, fields: list[Variable]) -> tuple[list[str], str, list[str]]:
        """A struct's fields as keyword parameters, the expression that gathers them, and their comments."""
        parameters = [f"{one.name}: {self.annotation(one.type)} = _{name}[{one.name!r}]" for one in fields]
        gathered = ", ".join(f"{one.name!r}: {one.name}" for one in fields)
        return parameters, f"{{{gathered}}}", [f"{one.name}: {one.doc}" for one in fields if one.doc]

    def define(
        self,
        name: str,
        parameters: list[str],
        keywords: list[str],
        result: str,
        arguments: list[str],
        docs: list[str],
    ) -> None:
        signature = ", ".join(parameters + (["*", *keywords] if keywords else []))
        self.python += [
            f"def {name}({signature}) -> {result}:",
            *docstring("\n".join(docs).strip()),
            f"    result: {result} = _native.call_block({name!r}, {', '.join(arguments)})",
            "    return result",
        ]

    def add_function(self, overloads: list[Function]) -> None:
        first = overloads[0]
        parameters, arguments, keywords, docs = [], [], list[str](), [one.doc for one in overloads]
        for index, one in enumerate(first.parameters):
            annotation = " | ".join(
                dict.fromkeys(self.annotation(f.parameters[index].type) for f in overloads)
            )
            if one.type.endswith("Options"):
                keywords, gathered, comments = self.keywords(
                    one.type, self.fields(self.found.structs[one.type])
                )
                arguments.append(gathered)
                docs += comments
            else:
                if one.has_default:  # In the headers, these are all empty.
                    annotation = annotation.removesuffix(" | None") + " | None = None"
                parameters.append(f"{python_name(one.name)}: {annotation}")
                arguments.append(python_name(one.name))
        self.define(first.name, parameters, keywords, self.annotation(first.result), arguments, docs)
        for overload in overloads:
            types = [one.type for one in overload.parameters]
            body = f"return {first.name}({', '.join(f'p{index}' for index in range(len(types)))});"
            self.add_to_table(first.name, types, body)

    def add_operation(self, name: str, struct: Struct) -> None:
        methods = {one.code.split("(")[0].split()[-1]: one for one in struct.members() if "(" in one.code}
        plan = re.search(r"Plan<(.*)> plan\(", methods["plan"].code, re.S)
        body = declarations.function(methods["on_device"])
        if not plan or not body:
            raise ValueError(f"cannot read the operation {name}")
        is_generic = struct.template in self.found.concepts
        ports = [replace(one, type=one.type.replace("OnDevice", "Value")) for one in body.parameters[1:]]
        inputs = ports[: -len(declarations.split(plan[1]))]

        def annotation(port: Variable) -> str:
            return self.annotation(re.sub(r"\bPixel\b", struct.template, port.type))

        pixels = self.found.concepts[struct.template] if is_generic else [""]
        types = [f"{name}<{pixel}>" if pixel else name for pixel in pixels]
        fields = self.fields(struct)
        if [one.name for one in fields] == ["options"]:
            self.annotation(fields[0].type)
            keywords, gathered, docs = self.keywords(
                fields[0].type, self.fields(self.found.structs[fields[0].type])
            )
            gathered = f"{{'options': {gathered}}}"
        else:
            keywords, gathered, docs = self.keywords(name, fields)
            self.python += [self.defaults(name, types[0])] if fields else []

        function = re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()
        results = [annotation(port) for port in ports[len(inputs) :]]
        self.define(
            function,
            ["graph: Graph"] + [f"{port.name}: {annotation(port)}" for port in inputs],
            keywords,
            results[0] if len(results) == 1 else f"tuple[{', '.join(results)}]",
            ["graph", gathered] + [port.name for port in inputs],
            [struct.doc, *docs],
        )
        for type, pixel in zip(types, pixels, strict=True):
            self.reflect(struct, type)
            parameters = ["Graph", type] + [re.sub(r"\bPixel\b", pixel, port.type) for port in inputs]
            arguments = ", ".join(f"p{index}" for index in range(1, len(parameters)))
            self.add_to_table(function, parameters, f"return p0.add({arguments});")

    def add_to_table(self, name: str, types: list[str], body: str) -> None:
        parameters = ", ".join(
            f"{'' if type == 'Graph' else 'const '}{type}& p{index}" for index, type in enumerate(types)
        )
        function = f"block{len(self.table)}"
        self.reflections.append(f"static auto {function}({parameters}) {{ {body} }}")
        self.table.append(f'{{"{name}", bound<{function}>}}')

    def add_all(self) -> None:
        found = self.found
        for name in sorted(self.records):
            self.item(name)
        for name in OTHER_STRUCTS:
            self.annotation(name)
        self.python.append("class EngineKeywords(TypedDict, total=False):")
        self.python += [
            f"    {one.name}: {self.annotation(one.type)}"
            for one in self.fields(found.structs["EngineOptions"])
        ]

        for name, struct in found.structs.items():
            if " plan(" in struct.body:
                aliases = [alias for alias, type in found.aliases.items() if type.startswith(f"{name}<")]
                for alias in aliases or [name]:
                    self.add_operation(alias, struct)
        for name, overloads in found.functions.items():
            if overloads[0].parameters and overloads[0].parameters[0].type == "Graph":
                self.add_function(overloads)
            elif name in OTHER_FUNCTIONS:
                self.add_function(overloads[:1])

    def cpp(self) -> str:
        return "\n".join(
            [
                '#include "marey/marey.hpp"\n#include "python/reflection.hpp"\n\nnamespace marey::python {',
                *self.reflections,
                "const BlockTable& block_table() {\n  static const BlockTable table{",
                ",\n".join(self.table),
                CPP_TAIL,
            ]
        )


def main(headers: Path, cpp: Path, python: Path) -> None:
    writer = Writer(declarations.read(headers))
    writer.add_all()
    cpp.write_text(writer.cpp())
    python.write_text("\n".join(writer.python) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
