import numpy as np
import pytest
from scipy import sparse

import wampimuk
from wampimuk.worlds.generators import sunlike_counts


@pytest.mark.parametrize("seed", [0, 1])
def test_sunlike_has_ade20ks_shape(seed):
    counts = sunlike_counts(3458, 1111, np.random.default_rng(seed))
    present = counts > 0
    assert present.sum() / (3458 * 1111) == pytest.approx(0.012, rel=0.03)
    assert np.percentile(present.sum(axis=0), [10, 50, 90, 100]) == pytest.approx([7, 22, 54, 497], rel=0.03)
    assert np.percentile(counts.sum(axis=0), [10, 50, 90, 100]) == pytest.approx([13, 110, 535, 60_159], rel=0.03)
    assert np.mean(counts.sum(axis=1) == 1) == pytest.approx(0.3, rel=0.03)
    assert np.mean(present.sum(axis=1) == 1) == pytest.approx(0.5, rel=0.03)


@pytest.mark.parametrize(("words", "situations"), [(1, 1), (1, 7), (2, 2), (7, 1), (5, 300), (4000, 3), (300, 40)])
@pytest.mark.parametrize("name", ["sunlike", "permuted"])
def test_every_size_gives_a_whole_sparse_world(name, words, situations):
    matrix = wampimuk.load_world(f"{name}:words={words},situations={situations}").probabilities
    assert sparse.issparse(matrix) and matrix.shape == (words, situations)
    assert matrix.sum(axis=0) == pytest.approx(1)
    assert matrix.sum(axis=1).min() > 0


def test_permuted_columns_are_shuffled_zipf_laws():
    matrix = wampimuk.load_world("permuted").probabilities.toarray()
    ranked = -np.sort(-matrix, axis=0)
    exponents = np.log2(ranked[0] / ranked[1])
    assert ranked / ranked[0] == pytest.approx(np.arange(1.0, 1001)[:, None] ** -exponents)
    assert 1 <= exponents.min() < 1.05 and 1.45 < exponents.max() <= 1.5
    assert len(set(matrix.argmax(axis=0))) > 85


def test_a_world_follows_its_own_seed():
    first, same, other = (wampimuk.load_world(f"sunlike:words=99,situations=9,seed={seed}") for seed in (1, 1, 2))
    assert first.digest == same.digest != other.digest


def always_with(world):
    """Each word's companions, by intersecting its photographs."""
    scenes = [set(np.flatnonzero(column)) for column in world.photographs.counts.toarray().T]
    return [set.intersection(*(each for each in scenes if word in each)) - {word} for word in range(len(world.words))]


@pytest.mark.parametrize("sizes", [(1, 1, 1), (1, 7, 7), (7, 1, 1), (5, 30, 300), (400, 3, 9), (300, 20, 1000)])
def test_rooms_has_the_size_asked_for_and_its_photographs_add_up(sizes):
    world = wampimuk.load_world("rooms:words={},situations={},photographs={}".format(*sizes), scenes="whole")
    counts, places = world.photographs.counts.toarray(), world.photographs.situations
    assert (*world.probabilities.shape, len(places)) == sizes and world.generated
    assert counts.any(axis=0).all() and counts.any(axis=1).all()
    table = counts @ np.eye(sizes[1])[places]
    assert world.probabilities.toarray() * world.shares == pytest.approx(table / table.sum())


def test_rooms_hides_more_words_as_objects_go_together():
    hidden = [sum(map(bool, always_with(wampimuk.load_world(f"rooms:together={each}")))) for each in (0, 0.5, 0.8, 1)]
    assert hidden == sorted(set(hidden))
    assert hidden[2] == 300 - 78 and hidden[3] >= 270  # as in docs/worlds.md; every word that has an anchor


def test_rooms_is_the_same_everywhere():
    assert wampimuk.load_world("rooms", scenes="whole").digest.startswith("9d466e01a4584bcd")
    assert wampimuk.load_world("rooms:seed=1").digest != wampimuk.load_world("rooms").digest


def test_a_generators_name_wins_over_a_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rooms/hall").mkdir(parents=True)
    (tmp_path / "rooms/hall/1.xml").write_text("<annotation><object><name>cup</name></object></annotation>")
    assert wampimuk.load_world("rooms").generated
    assert wampimuk.load_world("./rooms").words == ("cup",)


@pytest.mark.parametrize("option", ["photographs=19", "photographs=1e7", "together=1.5"])
def test_rooms_refuses(option):
    with pytest.raises(wampimuk.InputError, match=option.partition("=")[0]):
        wampimuk.load_world(f"rooms:{option}")
