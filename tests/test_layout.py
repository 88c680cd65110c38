import ast
import re
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
MODULES = [
    file.relative_to(ROOT) for top in ("core", "gnn", "graph", "services") for file in (ROOT / top).rglob("*.py")
]
MOST_MODULES = 15


def test_no_package_has_more_than_about_a_dozen_modules():
    sizes = Counter(module.parent for module in MODULES if module.name != "__init__.py")
    assert {package: size for package, size in sizes.items() if size > MOST_MODULES} == {}


def test_modules_that_share_a_stack_give_their_subjects_and_documents_names_of_their_own():
    """One module's documents and rows would be evidence for another's claim of the same name."""
    named = re.compile(r'(?:(?<![\w.])(?:(?:triple|trial|study|load)\(|(?:read|write)\((?:\w+, )+)|"id": )"([^"]{3,})"')
    users = defaultdict(set)
    for file in (ROOT / "tests").rglob("test_*.py"):
        text = file.read_text()
        for stack in set(re.findall(r"(?m)^def \w+\([^)]*?\b(stack|outside)\b", text)):
            for name in named.findall(text):
                users[stack, name.lower()].add(str(file.relative_to(ROOT)))
    assert {stack for stack, _ in users} == {"stack", "outside"}
    shared = [f"{name} in {', '.join(sorted(files))}" for (_, name), files in users.items() if len(files) > 1]
    assert not shared, f"Give each module another name: {'; '.join(shared)}"


def test_every_package_says_what_it_is_for_and_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    for package in {module.parent for module in MODULES}:
        assert ast.get_docstring(ast.parse((ROOT / package / "__init__.py").read_text())), package
        assert ".".join(("edgeproof", *package.parts)) in listed
