"""Reads the declarations of Marey's public headers, for write_blocks.py.

It knows only the plain style of those headers: one level of namespace, and no macros. It needs no more, since
the C++ that is generated from it fails to compile if a struct has a field that was not seen.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Variable:
    """A field or a parameter. Its type has no `const` and no `&`."""

    type: str
    name: str
    doc: str = ""
    has_default: bool = False


@dataclass
class Struct:
    name: str
    doc: str
    body: str
    bases: list[str]
    template: str  # What constrains its parameter, if it is a template.
    is_portable: bool  # It also compiles as OpenCL C.

    def members(self) -> Iterator["Statement"]:
        return statements(self.body)

    def fields(self) -> list[Variable]:
        found = []
        for member in self.members():
            if re.match(r"(static|using|friend|template|struct|private:)", member.code) or is_function(
                member.code
            ):
                continue
            first, *others = split(member.code)
            head = variable(first, member.doc)
            found += [head] + [variable(f"{head.type} {other}", member.doc) for other in others]
        return found


@dataclass
class Function:
    name: str
    doc: str
    result: str
    parameters: list[Variable]


@dataclass
class Statement:
    code: str
    doc: str


@dataclass
class Declarations:
    structs: dict[str, Struct] = field(default_factory=dict)
    functions: dict[str, list[Function]] = field(default_factory=dict)
    enums: dict[str, list[str]] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    concepts: dict[str, list[str]] = field(default_factory=dict)  # The types that satisfy each.


def statements(text: str) -> Iterator[Statement]:
    """Each declaration at the top level of `text`, with the comments above it and beside it."""
    code, depth = "", 0
    docs: list[str] = []
    for line in text.splitlines():
        line, _, comment = line.partition("//")
        if comment.startswith("/") and (depth == 0 or "{" not in code):
            docs.append(comment.lstrip("/<").strip())
        for index, char in enumerate(line):
            code += char
            depth += (char in "({") - (char in ")}")
            ends_body = (
                char == "}"
                and not line[index + 1 :].strip()
                and (is_function(code) or code.lstrip().startswith("namespace"))
            )
            if depth == 0 and (char == ";" or ends_body):
                yield Statement(code.strip().removesuffix(";"), " ".join(docs))
                code, docs = "", []
        code += "\n" if depth == 0 or "{" not in code or not comment else f"//{comment}\n"


def is_function(code: str) -> bool:
    head = re.split(r"[{=]", code)[0]
    while (shorter := re.sub(r"<[^<>]*>", "", head)) != head:
        head = shorter
    return "(" in head or "operator" in head


def split(text: str) -> list[str]:
    """At the commas outside all brackets."""
    parts, depth = [""], 0
    for char in text:
        depth += (char in "<({") - (char in ">)}")
        if char == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += char
    return [" ".join(part.split()) for part in parts if part.strip()]


def variable(text: str, doc: str = "") -> Variable:
    head, *default = re.split(r"[{=]", re.sub(r"//.*|/\*|\*/", "", text), maxsplit=1)
    match = re.fullmatch(r"(?:const )?(.+?)&? (\w+)(\[.*\])?", head.strip())
    if not match:
        raise ValueError(f"cannot read the declaration '{text}'")
    return Variable(match[1], match[2], doc, bool(default))


def function(statement: Statement) -> Function | None:
    match = re.fullmatch(
        r"(?:\[\[\w+\]\] )?(?:static )?(\S.*?)\s(\w+)\((.*)\)( const)?", statement.code, re.S
    )
    return (
        Function(match[2], statement.doc, match[1], [variable(one) for one in split(match[3])])
        if match
        else None
    )


def add(found: Declarations, statement: Statement) -> None:
    code = statement.code
    if match := re.fullmatch(r"typedef struct \{(.*)\} (\w+)", code, re.S):
        found.structs[match[2]] = Struct(match[2], statement.doc, match[1], [], "", True)
    elif match := re.fullmatch(
        r"(?:template <(\w+) \w+>\s)?struct (\w+)(?: : ([^{]+))? \{(.*)\}", code, re.S
    ):
        bases = split(match[3] or "")
        found.structs[match[2]] = Struct(match[2], statement.doc, match[4], bases, match[1] or "", False)
    elif match := re.fullmatch(r"enum (?:class )?(\w+) \{(.*)\}", code, re.S):
        found.enums[match[1]] = split(re.sub(r"//.*", "", match[2]))
    elif match := re.fullmatch(r"using (\w+) = (.*)", code):
        found.aliases[match[1]] = match[2]
    elif match := re.fullmatch(r"template <class T>\sconcept (\w+) = (.*)", code, re.S):
        terms = re.findall(r"(\w+)<T(?:, ([\w:]+))?>", match[2])
        found.concepts[match[1]] = [
            one for name, type in terms for one in ([type] if type else found.concepts[name])
        ]
    elif (
        not code.endswith("}")
        and not re.match(r"inline|template|class", code)
        and (one := function(statement))
    ):
        found.functions.setdefault(one.name, []).append(one)


def read(folder: Path) -> Declarations:
    found = Declarations()
    for header in sorted(folder.glob("*.h*")):
        text = re.sub(
            r"^(#.*|namespace marey \{|\}  // namespace marey)$", "", header.read_text(), flags=re.M
        )
        for statement in statements(text):
            add(found, statement)
    return found
