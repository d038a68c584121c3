"""Captioned photographs as a list of trials: a caption's words, with its photograph's regions in view."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wampimuk.datasets.regions.entities import Caption
from wampimuk.engine.sources.trial_list import NONE, TrialList, padded
from wampimuk.experiments.talk.held_out import Part
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.text.space import TextSpace
from wampimuk.spaces.text.tokens import Tokeniser
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounded.region_spaces import full_vectors
from wampimuk.worlds.grounding import Percepts, Seed


class Token(NamedTuple):
    """One word of a caption, as it is heard."""

    word: int
    sentence: int  # a row of the percepts, or NONE for a function word
    place: int  # in the scene, of the box whose phrase it ends; otherwise NONE


class Utterance(NamedTuple):
    tokens: list[Token]
    images: list[int]  # rows of the percepts


@dataclass(frozen=True, eq=False)
class Lesson:
    """All that is heard and seen before the test."""

    utterances: list[Utterance]
    percepts: Percepts
    passes: int

    def hearings(self) -> np.ndarray:
        """(words,) how often each is heard."""
        words = [token.word for utterance in self.utterances for token in utterance.tokens]
        return self.passes * np.bincount(words, minlength=len(self.percepts.words))

    def trials(self, told: bool) -> TrialList:
        """Unless the learner is `told`, nothing in the list says which phrase is which box.

        The engine tells a word's one referent. So for a told learner, a box takes the number of the word that names it.
        """
        words = len(self.percepts.words)
        utterances = self.utterances
        if told:
            utterances = [piece for utterance in utterances for piece in _one_to_one(utterance)]
        scenes = []
        for utterance in utterances:
            names = {token.place: token.word for token in utterance.tokens} if told else {}
            scenes.append([names.get(place, words + place) for place in range(len(utterance.images))])
        objects = padded(scenes)
        return TrialList(
            words=padded([[token.word for token in each.tokens] for each in utterances]),
            objects=objects,
            referents=np.arange(words) if told else np.full(words, NONE),
            object_count=words + objects.shape[1],
            stops=[len(utterances) * self.passes],
            spellings=self.percepts.words,
            images=padded([each.images for each in utterances]),
            sentences=padded([[token.sentence for token in each.tokens] for each in utterances]),
            percepts=self.percepts,
            words_in_order=True,
            passes=self.passes,
            shuffle=True,
        )


def _one_to_one(utterance: Utterance) -> list[Utterance]:
    """Cut an utterance wherever a word would get a second meaning, or a box a second name."""
    pieces = [Utterance([], utterance.images)]
    meanings: dict[int, int] = {}
    for token in utterance.tokens:
        if token.word in meanings:
            clashes = meanings[token.word] != token.place
        else:
            clashes = token.place != NONE and token.place in meanings.values()
        if clashes:
            pieces.append(Utterance([], utterance.images))
            meanings = {}
        meanings[token.word] = token.place
        pieces[-1].tokens.append(token)
    return pieces


def words_of(text: str, tokeniser: Tokeniser) -> list[str]:
    """Lemmas, and function words and numbers as they are written."""
    return [tokeniser.lemma(token) or token for token in tokeniser.split(text)]


def _marked_words(caption: Caption, tokeniser: Tokeniser) -> list[tuple[str, int]]:
    """Each word, with the box of the phrase that it ends, or NONE."""
    marked: list[tuple[str, int]] = []
    done = 0
    for phrase in caption.phrases:
        marked += [(word, NONE) for word in words_of(caption.text[done : phrase.start], tokeniser)]
        if words := words_of(phrase.words, tokeniser):
            marked += [(word, NONE) for word in words[:-1]]
            marked.append((words[-1], phrase.box))
        done = phrase.start + len(phrase.words)
    return marked + [(word, NONE) for word in words_of(caption.text[done:], tokeniser)]


def make_lesson(heard: Part, asked: Sequence[str], visual: VisualSpace, text: TextSpace, passes: int) -> Lesson:
    """Fit `visual` to the regions of these photographs. The `asked` words get numbers too, even if never heard."""
    captions = heard.captions
    marked = [_marked_words(caption, text.tokeniser) for caption in captions]
    words = tuple(sorted({word for each in marked for word, _ in each}.union(asked)))
    numbers = {word: number for number, word in enumerate(words)}
    rng = np.random.default_rng(0)  # rows are in random order, so that a row's number says nothing

    boxes = heard.boxes
    features = visual.fit_transform(heard.entities.boxes.regions(boxes))
    order = rng.permutation(len(boxes))
    image_rows = dict(zip(boxes[order].tolist(), range(len(boxes)), strict=True))

    mentions: dict[str, list[int]] = defaultdict(list)  # the captions that have each content word
    for number, each in enumerate(marked):
        for word in dict.fromkeys(word for word, _ in each):
            if text.tokeniser.lemma(word):
                mentions[word].append(number)
    sentence_rows, texts, sentences = _sentences(mentions, captions, text, rng)

    scenes = heard.boxes_by_photograph()
    utterances = []
    for number, caption in enumerate(captions):
        scene = scenes[caption.photograph]
        tokens = []
        for word, box in marked[number]:
            place = NONE if box == NONE else scene.index(box)
            tokens.append(Token(numbers[word], sentence_rows.get((word, number), NONE), place))
        if tokens:
            utterances.append(Utterance(tokens, [image_rows[box] for box in scene]))

    vectors = full_vectors(text, words)
    seed = Seed((), vectors[:0], features[:0], np.empty((0, 2), int), sentences[:0], np.empty(0, int))
    percepts = Percepts(
        words=words,
        pictures=heard.entities.boxes.regions(boxes[order]),
        images=features[order],
        texts=texts,
        sentences=sentences,
        vectors=vectors,
        seed=seed,
        visual=visual,
        projector=Projector().fit(features[:2], np.zeros((2, vectors.shape[1]), np.float32)),
        temperature=1.0,
    )
    return Lesson(utterances, percepts, passes)


def _sentences(
    mentions: dict[str, list[int]], captions: Sequence[Caption], text: TextSpace, rng: np.random.Generator
) -> tuple[dict[tuple[str, int], int], tuple[str, ...], np.ndarray]:
    """What each caption says about each of its words: their row, and each row's text and vector."""
    pairs = [(word, number) for word, numbers in mentions.items() for number in numbers]
    pairs = [pairs[k] for k in rng.permutation(len(pairs))]
    rows = {pair: row for row, pair in enumerate(pairs)}
    vectors = np.empty((len(pairs), text.vectors.shape[1]), np.float32)
    for word, numbers in mentions.items():
        own = [rows[word, number] for number in numbers]
        vectors[own] = text.sentence_vectors(word, [captions[number].text for number in numbers])
    return rows, tuple(captions[number].text for _, number in pairs), vectors
