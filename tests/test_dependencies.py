"""pyproject.toml declares what the package imports, and nothing else."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
USED_WITHOUT_AN_IMPORT = {"marisa-trie", "matplotlib", "msvc-runtime", "platformdirs", "protobuf", "python-multipart"}


def canonical(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def imported_modules():
    for file in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_declared_dependencies_are_those_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra]
    declared = set(map(canonical, project["dependencies"] + extras)) - {"tinkuy"}
    homes, modules = packages_distributions(), set(imported_modules()) - sys.stdlib_module_names - {"tinkuy"}
    assert declared == {canonical(homes[module][0]) for module in modules} | USED_WITHOUT_AN_IMPORT
