"""The examples in the tutorials work as they stand."""

import re
import subprocess
import sys
from pathlib import Path

from conftest import command

ROOT = Path(__file__).parents[2]


def examples(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M)
    assert len(found) >= 4
    return found


def test_python_examples_run_and_are_typed(tmp_path):
    command("demo", "--length", 6, "--view-count", 3, "--out", tmp_path / "demo")
    (tmp_path / "tutorial.py").write_text("\n".join(examples("python.md", "python")))
    subprocess.run([sys.executable, "tutorial.py"], cwd=tmp_path, check=True)
    subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy",
            "--strict",
            "--allow-redefinition",
            "--ignore-missing-imports",
            "tutorial.py",
        ],
        cwd=tmp_path,
        check=True,
    )


def test_cpp_examples_are_quoted_from_programs_that_are_built():
    def squeezed(code):
        return "".join(re.sub(r"//.*", "", code).split())

    programs = [
        squeezed(path.read_text())
        for folder in ("examples", "tests")
        for path in (ROOT / folder).rglob("*.cpp")
    ]
    for example in examples("cpp.md", "cpp"):
        assert any(squeezed(example) in program for program in programs), example
