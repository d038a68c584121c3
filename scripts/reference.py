"""MkDocs' hook, which makes the site's first page from the README and its reference from the code."""

import inspect
import re
import textwrap
from pathlib import Path

import typer
from mkdocs.structure.files import File

import wampimuk
from wampimuk import registry
from wampimuk.analysis.childhoods import Childhoods
from wampimuk.analysis.designs import Designed
from wampimuk.analysis.fits import Fit
from wampimuk.analysis.lexicons import Lexicons
from wampimuk.analysis.responses import ResponseFit
from wampimuk.analysis.scores import Evaluation, Scores
from wampimuk.cli.main import application
from wampimuk.experiments.pair_theory import PairTheory
from wampimuk.experiments.plans import MedianPlan, Plan
from wampimuk.experiments.predictions import Prediction
from wampimuk.worlds.loading import GENERATORS

RETURNED = (
    Prediction,
    PairTheory,
    Plan,
    MedianPlan,
    Fit,
    ResponseFit,
    Designed,
    Lexicons,
    Childhoods,
    Evaluation,
    Scores,
)


def on_files(files, config):
    readme = (Path(config.config_file_path).parent / "README.md").read_text(encoding="utf-8")
    pages = {
        "index.md": [re.sub(r"\[([^]]*)\]\((?!docs/|http)[^)]*\)", r"\1", readme).replace("](docs/", "](")],
        "commands.md": ["# Commands", *commands(typer.main.get_command(application()), "wampimuk")],
        "python.md": python(),
        "parts.md": parts(),
    }
    for name, blocks in pages.items():
        files.append(File.generated(config, name, content="\n\n".join(blocks)))
    return files


def commands(group, typed):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{typed} {name}")
            continue
        rows = ["| Argument or flag | Default | Meaning |", "|---|---|---|"]
        for each in command.params:
            flags = " / ".join(each.opts + each.secondary_opts) if each.opts[0][0] == "-" else each.name.upper()
            value = each.default[0] if isinstance(each.default, list) else each.default
            default = "" if value is None or value is False else f"`{value}`"
            rows.append(f"| `{flags}` | {default} | {each.help or ''} |")
        yield from (f"## {typed} {name}", command.help, "\n".join(rows), code(command.epilog.removeprefix("Example: ")))


def python():
    yield "# Python\n\nEach name here is `wampimuk.NAME`."
    for name in sorted(wampimuk.__all__, key=str.lower):
        yield from described(f"## {name}", name, getattr(wampimuk, name))
    for kind in RETURNED:
        yield from described(f"## {kind.__name__}, as returned", "", kind)


def parts():
    yield "# Built-in parts\n\nEach is written as `name` or `name:key=value,...`."
    tables = {"Agents": {name: entry.maker for name, entry in registry.AGENTS.items() if name != "rl"}}
    tables |= {"Learners": registry.LEARNERS, "Askers": registry.ASKERS, "Worlds": GENERATORS}
    for title, table in tables.items():
        yield f"## {title}"
        for name, maker in table.items():
            maker = registry._built_in(maker) if isinstance(maker, str) else maker
            given = [each for each in inspect.signature(maker).parameters.values() if each.default is not each.empty]
            options = ",".join(f"{each.name.strip('_')}={each.default}" for each in given)
            yield from (f"### {name}", code(f"{name}:{options}".strip(":")), prose(maker))


def described(heading, name, thing):
    yield heading
    if name and not (inspect.isclass(thing) and issubclass(thing, Exception)):
        yield code(name + signature(thing))
    yield prose(thing)
    if not inspect.isclass(thing):
        return
    for kind in (each for each in reversed(thing.__mro__) if each.__module__.startswith("wampimuk")):
        # Attributes are shown as they are declared, since their comments describe them.
        source = re.sub(r'(?s)""".*?"""', "", inspect.getsource(kind)).split("\n    def ")[0]
        if declared := re.findall(r"(?m)^(?:    # .*\n)*    (?!_|traits|kind)\w[\w, ]*[:=].*", source):
            yield code(textwrap.dedent("\n".join(declared)))
        for key, member in vars(kind).items():
            attribute = getattr(member, "fget", None) or getattr(member, "func", None)
            function = attribute or getattr(member, "__func__", member)
            if inspect.isfunction(function) and not key.startswith("_") and function.__qualname__.endswith(key):
                yield f"**`{key}{'' if attribute else signature(function)}`** {prose(function)}"


def signature(thing):
    given = [each.replace(annotation=each.empty) for each in inspect.signature(thing).parameters.values()]
    return str(inspect.Signature([each for each in given if each.name not in ("self", "cls")]))


def prose(thing):
    """Its docstring, with the arguments as a list."""
    text, _, arguments = (inspect.getdoc(thing) or "").partition("\nArgs:\n")
    arguments = re.sub(r"\n {5,}", " ", "\n" + arguments)
    return text + "\n" + re.sub(r"\n    (\w+):", r"\n- `\1`:", arguments)


def code(text):
    return f"```\n{text}\n```"
