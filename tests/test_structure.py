"""What a newcomer may rely on when reading the source."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def modules():
    paths = (ROOT / "src" / "webquery").rglob("*.py")
    return {path.relative_to(ROOT): ast.parse(path.read_text("utf-8")) for path in paths}


@pytest.fixture(scope="module")
def public_classes(modules):
    nodes = [node for module in modules.values() for node in module.body]
    return [node for node in nodes if isinstance(node, ast.ClassDef) and node.name[0] != "_"]


def test_each_module_and_public_class_says_what_it_is(modules, public_classes):
    assert [path for path, module in modules.items() if not ast.get_docstring(module)] == []
    assert [node.name for node in public_classes if not ast.get_docstring(node)] == []


def test_a_class_name_stands_for_one_thing(public_classes):
    uses = Counter(node.name for node in public_classes)
    assert [name for name, count in uses.items() if count > 1] == []


def codes_in(node):
    is_keyword = isinstance(node, ast.keyword) and node.arg == "code"
    is_assigned = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "code"
    if not (is_keyword or is_assigned):
        return []
    value = node.value
    values = [value.body, value.orelse] if isinstance(value, ast.IfExp) else [value]
    return [v.value for v in values if isinstance(v, ast.Constant) and isinstance(v.value, str)]


def test_the_manual_lists_each_code(modules):
    used = {code for tree in modules.values() for n in ast.walk(tree) for code in codes_in(n)}
    listed = set(
        re.findall(r"`([a-z0-9-]+)`", (ROOT / "docs/reference/errors.md").read_text("utf-8"))
    )
    assert len(used) > 50
    assert sorted(used - listed) == []
