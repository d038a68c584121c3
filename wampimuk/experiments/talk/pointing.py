"""`lexicon` on captioned photographs: a learner hears captions, and then points in photographs that it never saw."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypedDict

import numpy as np
import pandas as pd

from wampimuk.analysis.pointing import Pointing
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.base.progress import log, progress
from wampimuk.base.storage import data_folder
from wampimuk.datasets.public.downloads import DATASETS
from wampimuk.datasets.regions.entities import is_entities, read_entities
from wampimuk.experiments.results.stored import package_versions
from wampimuk.experiments.searching.parameter_space import make_spaces
from wampimuk.experiments.talk.captions import Lesson, make_lesson, words_of
from wampimuk.experiments.talk.held_out import Part, hold_out_quarter, some_captions, whole, without
from wampimuk.experiments.trials.participants import Participants
from wampimuk.learners.interface import learner_traits
from wampimuk.spaces.cache import digest
from wampimuk.spaces.text.space import TextSpace, build_text_space
from wampimuk.spaces.text.tokens import Tokeniser
from wampimuk.worlds.grounded.region_spaces import corpus_space, region_space

_PUBLIC = "entities"


class Captioned(TypedDict, total=False):
    """The keywords of `lexicon` that only captioned photographs take."""

    test: Annotated[str | Path | None, None, "Photographs: a folder of others to test on. Default: a quarter of them."]
    develop: Annotated[bool, False, "Photographs: leave the test ones unused, and test on a quarter of the rest."]
    captions: Annotated[int | None, None, "Photographs: hear only so many captions, which leaves more words rare."]
    encoder: Annotated[str, "dinov2", "Photographs: how regions are encoded: dinov2, sift or random."]
    images: Annotated[str | Path | None, None, "Photographs: their folder or archive, if not with their annotations."]
    text: Annotated[str | Path | None, None, "Photographs: running text for words' vectors. Default: simplewiki."]
    language: Annotated[str, "en", "Photographs: the language of the captions and the text."]
    data: Annotated[str | Path | None, None, "Photographs: the data folder, with entities and simplewiki."]


@dataclass(frozen=True, eq=False)
class PointingTask:
    """A lesson, and the questions that follow it."""

    lesson: Lesson
    questions: pd.DataFrame  # each one's photograph, phrase, word, and the times that was heard; and two baselines
    words: np.ndarray  # (questions,) the number of the word asked
    scenes: list[range]  # for each question, its photograph's rows of `features`
    answers: np.ndarray  # (questions,) the right box's place in its scene
    features: np.ndarray  # (held-out boxes, visual dimensions)
    about: dict[str, Any]  # what results say of it

    def runs(self, learner: Any, runs: int = 1, seed: int = 0) -> Iterator[np.ndarray]:
        """For each run, the credit for each question. Run i has the captions in an order of its own."""
        trials = self.lesson.trials(learner_traits(learner).told)
        for classroom, _, _ in Participants([trials], learner, runs, seed, shared=False).run(learner):
            yield self.ask(classroom.driver.learner)

    def ask(self, learner: Any) -> np.ndarray:
        """(questions,) the learner's credit for each."""
        credit = np.empty(len(self.words))
        for asked in self.questions.groupby("photograph").indices.values():
            features = self.features[self.scenes[asked[0]]]
            words, rows = np.unique(self.words[asked], return_inverse=True)
            scores = np.asarray(learner.score(words, features))
            if scores.shape != (len(words), len(features)) or not np.isfinite(scores).all():
                raise InputError(f"{type(learner).__name__}.score must return finite numbers, words by regions")
            credit[asked] = _shares(scores)[rows, self.answers[asked]]
        return credit


def _shares(scores: np.ndarray) -> np.ndarray:
    """Along the last axis, the best scores share 1."""
    best = scores == scores.max(axis=-1, keepdims=True)
    return best / best.sum(axis=-1, keepdims=True)


def is_captioned(corpus: Any) -> bool:
    """Whether `lexicon`'s corpus is captioned photographs."""
    return isinstance(corpus, str | Path) and (_is_public(corpus) or is_entities(Path(corpus).expanduser()))


def _is_public(corpus: str | Path) -> bool:
    return str(corpus) == _PUBLIC and not Path(corpus).exists()


def point(corpus: str | Path, learners: Any, runs: int, seed: int, **options: Any) -> Pointing:
    """Put each learner through the task that `pointing_task` makes of these options."""
    spaces = make_spaces(learners, {}, False)
    for space in spaces:
        if not learner_traits(space.make()).regions:
            raise InputError(
                f"{space.label} must be told which object is which, and photographs give it only regions: "
                "use --learner prototype"
            )
    task = pointing_task(corpus, **options)
    credit = {}
    for space in spaces:
        with progress(space.label, None, minor=True):
            credit[space.label] = np.array(list(task.runs(space.make(), runs, seed)))
    settings = task.about | {"learners": list(credit), "runs": runs, "seed": seed, "versions": package_versions()}
    return Pointing.of(settings, task.questions, credit)


def pointing_task(
    corpus: str | Path,
    *,
    test: str | Path | None = None,
    develop: bool = False,
    captions: int | None = None,
    encoder: str = "dinov2",
    images: str | Path | None = None,
    text: str | Path | None = None,
    language: str = "en",
    data: str | Path | None = None,
    passes: int = 1,
    encoding: str = "utf-8-sig",
) -> PointingTask:
    """Read and split the photographs, and make the lesson and the questions. Only those heard are fitted on."""
    check_choice("encoder", encoder, ("dinov2", "sift", "random"))
    passes = check_whole("passes", passes, 1, limits.RUNS)
    if captions is not None:
        captions = check_whole("captions", captions)
    if develop not in (True, False):
        raise InputError(f"develop must be true or false, not {develop!r}")
    heard = whole(read_entities(_folder(corpus, data), images and Path(images).expanduser(), encoding))
    if test is None:
        heard, tested = hold_out_quarter(heard)
    else:
        tested = whole(read_entities(_folder(test, data), encoding=encoding))
        heard = without(heard, tested)
    if develop:
        heard, tested = hold_out_quarter(heard)
    if captions is not None:
        heard = some_captions(heard, captions)

    text_name, text_space = _text_space(text, language, data, heard)
    questions = _questions(tested, text_space.tokeniser)
    visual = region_space(encoder, len(heard.boxes))
    lesson = make_lesson(heard, questions["word"].tolist(), visual, text_space, passes)
    words = pd.Index(lesson.percepts.words).get_indexer(pd.Index(questions["word"]))
    questions.insert(3, "heard", lesson.hearings()[words])

    boxes = tested.boxes
    features = visual.transform(tested.entities.boxes.regions(boxes))
    starts = np.searchsorted(boxes, questions.pop("first_box"))
    scenes = list(map(range, starts, starts + questions["boxes"]))
    answers = questions.pop("answer").to_numpy()
    about = {
        "corpus": {"name": str(corpus), **_described(heard)},
        "test": {"name": None if test is None or develop else str(test), **_described(tested)},
        "develop": bool(develop),
        "encoder": encoder,
        "text": text_name,
        "language": language,
        "passes": passes,
    }
    return PointingTask(lesson, questions, words, scenes, answers, features, about)


def _folder(corpus: str | Path, data: str | Path | None) -> Path:
    if not _is_public(corpus):
        return Path(corpus).expanduser()
    folder = data_folder(data).expanduser()
    if not (folder / _PUBLIC).is_dir():
        raise InputError(f"the data set {_PUBLIC} is not in {folder}: run `wampimuk data fetch {_PUBLIC}`")
    return folder / _PUBLIC


def _text_space(text: str | Path | None, language: str, data: str | Path | None, heard: Part) -> tuple[str, TextSpace]:
    """The source of the words' full vectors, and its space."""
    if text is not None:
        return str(text), corpus_space(Path(text).expanduser(), language)
    wikipedia = data_folder(data).expanduser() / DATASETS["simplewiki"].files[0]
    if language == "en" and wikipedia.exists():
        return "simplewiki", corpus_space(wikipedia)
    advice = "run `wampimuk data fetch simplewiki`, or give --text" if language == "en" else "give --text"
    log.warning("text vectors come from the captions heard, so a word never heard has none: %s", advice)
    sentences = [caption.text for caption in heard.captions]
    return "the captions heard", build_text_space(sentences, window=10, language=language)


def _questions(tested: Part, tokeniser: Tokeniser) -> pd.DataFrame:
    """A row for each marked phrase that has a box, in a photograph that has another."""
    boxes = tested.entities.boxes
    areas = boxes.areas.round(12)  # so that equal boxes tie
    scenes = tested.boxes_by_photograph()
    rows = []
    for caption in tested.captions:
        scene = scenes[caption.photograph]
        largest = _shares(areas[scene])
        for phrase in caption.phrases:
            words = words_of(phrase.words, tokeniser)
            if words and phrase.box in scene and len(scene) > 1:
                answer = scene.index(phrase.box)
                rows.append(
                    {
                        "photograph": boxes.photographs.names[caption.photograph],
                        "phrase": phrase.words,
                        "word": words[-1],
                        "boxes": len(scene),
                        "chance": 1 / len(scene),
                        "largest_box": largest[answer],
                        "first_box": scene.start,
                        "answer": answer,
                    }
                )
    if not rows:
        raise InputError(
            f"there is nothing to ask: no test photograph, such as {tested.names[0]}, has two boxes and a marked "
            "phrase that means one of them"
        )
    return pd.DataFrame(rows)


def _described(part: Part) -> dict[str, Any]:
    captions = part.captions
    boxes = part.boxes
    return {
        "photographs": len(part.photographs),
        "boxes": len(boxes),
        "captions": len(captions),
        "digest": digest(part.names, part.entities.boxes.corners[boxes], captions),
    }
