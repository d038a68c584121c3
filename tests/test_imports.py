import ast
import graphlib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and for the type checker count too."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "wampimuk").rglob("*.py")
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                graph[module] |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                names = (f"{node.module}.{each.name}" for each in node.names)
                graph[module] |= {name if name in paths else node.module for name in names}
    order = list(graphlib.TopologicalSorter(graph).static_order())  # raises CycleError, which names the circle
    assert order.index("wampimuk.engine.loop") < order.index("wampimuk.experiments.simulate.simulation")
