"""`wampimuk fit`, `design` and `lexicon`: learners in experiments, and on real talk."""

from pathlib import Path
from typing import Annotated, Any

import typer

import wampimuk
from wampimuk.cli.output import Json, page_in, print_json, print_page, print_table

Ranges = Annotated[list[str] | None, typer.Option(help="A range to search, as NAME=LOW:HIGH.")]


def fit(
    learner: list[str],
    asker: list[str],
    data: Annotated[
        Path | None,
        typer.Argument(help="A trial log; or a design, a folder or an .rda file of accuracies. Default: the xsl data."),
    ] = None,
    bounds: Ranges = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Fit learners to people's responses or accuracies. --learner and --asker may be repeated."""
    found = wampimuk.fit(data, learner, askers=asker, bounds=dict(map(_range, bounds or [])), **given)
    if json:
        printed = _responses(found) if found.kind == "responses" else _accuracies(found)
        return print_json(printed | {"settings": found.settings, "report": page_in(given.get("out"))})
    print(found.describe())
    if found.kind == "responses":
        _print_sections(found, "\n")
    else:
        shown = found.shown().round({"r": 3})
        print_table(list(shown), shown.to_numpy().tolist())
    print_page(given.get("out"))


def _accuracies(found: Any) -> dict[str, Any]:
    learners = found.summary().set_index("learner").to_dict("index")
    for name, row in learners.items():
        row |= {"parameters": found.settings["learners"][name]["parameters"], "folds": found.fold_scores(name)}
    return {"learners": learners}


def _responses(found: Any) -> dict[str, Any]:
    def scores(table: str) -> dict[str, Any]:
        if table not in found.tables:
            return {}
        rows, predicted = (
            found.summary(table).set_index("learner").to_dict("index"),
            found.conditions(table).set_index("condition"),
        )
        return {
            name: row | {"predicted": predicted[name].to_dict() if name in predicted else {}}
            for name, row in rows.items()
        }

    tests, learners = scores("responses"), {}
    for name, own in found.settings["learners"].items():
        learners[name] = tests.pop(name, {"held_out": None}) | {
            key: own[key] for key in ("parameters", "groups", "unsettled")
        }
    printed = {"learners": learners, "baselines": tests, "observed": found.observed()}
    return printed | (
        {"askers": scores("choices"), "chosen": found.observed("choices")} if "choices" in found.tables else {}
    )


def _print_sections(found: Any, first: str = "") -> None:
    for number, (caption, table) in enumerate(found.sections()):
        print(("\n" if number else first) + caption)
        print_table(*table)


def design(
    data: Annotated[Path, typer.Argument(help="A design as a TOML file, or a trial log that needs no responses.")],
    learner: list[str],
    bounds: Ranges = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Simulate an experiment before it is run, and write its trial lists. --learner may be repeated."""
    found, out = wampimuk.design(data, learner, bounds=dict(map(_range, bounds or [])), **given), given.get("out")
    if json:
        printed: dict[str, Any] = {"accuracy": found.summary().set_index("condition").to_dict()}
        printed["diversity"] = found.settings["diversity"]
        printed |= {"recovery": found.recovery().to_dict("records")} if "recovery" in found.tables else {}
        if "power" in found.tables:
            printed |= {
                "confusion": found.confusion().to_dict("index"),
                "power": found.power().to_dict(),
                "needed": found.needed(),
            }
        return print_json(
            printed | {"settings": found.settings, "trials": out and out / "trials.csv", "report": page_in(out)}
        )
    _print_sections(found)
    print(f"Trial lists: {out / 'trials.csv'}" if out else "Add --out DIR for the trial lists, and a report.")
    print_page(out)


def lexicon(
    corpus: Annotated[Path, typer.Argument(help="A file or folder of utterances, each with the objects in view.")],
    learner: list[str],
    json: Json = False,
    **given: Any,
) -> None:
    """Run learners over a corpus of real talk, and print the lexicon that each learned. --learner may be repeated."""
    found = wampimuk.lexicon(corpus, learner, **given)
    if json:
        learners = found.summary().set_index("learner").to_dict("index")
        for name, row in learners.items():
            own = {key: found.settings["learners"][name][key] for key in ("spec", "parameters", "cut")}
            row |= own | {"tuned": found.settings["tuned"], "pairs": found.pairs(name)}
        cues = {"cues": found.tables["cues"].set_index("cue").to_dict("index")} if "cues" in found.tables else {}
        print_json({"learners": learners, **cues, "settings": found.settings, "report": page_in(given.get("out"))})
        return
    _print_sections(found)
    print_page(given.get("out"))


def _range(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.partition("=")
    try:
        low, high = map(float, ends.split(":"))
    except ValueError:
        raise wampimuk.InputError(f"--bounds takes NAME=LOW:HIGH, not {text!r}") from None
    return name.strip(), (low, high)
