import lzma
import zipfile
from functools import partial
from itertools import combinations, islice

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from wampimuk.datasets.text.corpus import read_lines
from wampimuk.experiments.replications.lazaridou import cifar, materials, paper, protocols
from wampimuk.experiments.replications.lazaridou.findings import Finding
from wampimuk.experiments.replications.lazaridou.flickr import mean_rank_among
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.retrieval import Retrieval


def test_table_1_has_the_papers_counts():
    assert (len(paper.SEEN), len(paper.UNSEEN), len(set(paper.CONCEPTS))) == (71, 19, 90)


def test_the_mean_rank_is_that_over_every_draw():
    scores = np.random.default_rng(0).integers(5, size=(7, 7))
    draws = [np.diag(stats.rankdata(-scores[np.ix_(draw, draw)], axis=1)) for draw in combinations(range(7), 4)]
    assert mean_rank_among(scores, 4) == pytest.approx(np.mean(draws))


def test_intervals_are_students():
    finding, samples = Finding("Table 2", "", ["", "top 1"]), [1.0, 2.0, 6.0]
    finding.measure("ours", np.c_[samples], [3.9])
    (row,) = finding.rows
    assert row[:3] == ("Table 2, ours, top 1", 3.9, 3.0)
    assert (row.low, row.high) == pytest.approx(stats.ttest_1samp(samples, 0).confidence_interval())


@pytest.mark.parametrize("disjoint", [False, True])
def test_seen_and_unseen_concepts_share_photos_only_in_the_papers_protocol(disjoint):
    rng = np.random.default_rng(0)
    parts = protocols.split({f"w{i}": rng.choice(200, 30, replace=False).tolist() for i in range(50)}, disjoint, rng)
    seen, unseen = ({p for i in np.flatnonzero(parts.seen == side) for p in parts.groups[i]} for side in (True, False))
    assert (parts.seen.sum(), seen.isdisjoint(unseen)) == (35, disjoint)


def test_table_2_counts_unseen_and_held_out_seen_images_among_all_labels():
    """Each label is an axis. Seen images show their label; an unseen one shows concept 0, which is wrong."""
    labels, words = np.repeat(np.arange(71), 6), np.eye(90)
    words[71:, 0] = np.linspace(0.9, 0.1, 19)  # so from concept 0, the unseen labels rank 2nd to 20th
    views = cifar.Views(words[labels], labels, words[[0] * 19], np.arange(71, 90), None, None)
    plain, lowered = cifar.score(views, words, Projector("linear"), [Retrieval(), Retrieval(calibration=0.5)], [0])
    assert plain == pytest.approx([*(100 * (k - 1) / 19 for k in paper.TOPS_2), 100, 0])
    seen, unseen = 100 * 70 / 71, 100 / 19
    assert [lowered[0], *lowered[-2:]] == pytest.approx([unseen, seen, stats.hmean([seen, unseen])])


def test_dinov2_gets_the_middle_of_a_wide_photo_and_sift_the_whole(tmp_path):
    data = materials.Materials(tmp_path, 2, 2, True, 1, 0)
    photo = np.zeros((128, 384, 3), np.uint8)
    photo[:, 128:256] = 255
    (tmp_path / "flickr8k").mkdir()
    data.path("flickr8k").write_text("a.png#0\tsnow")
    with zipfile.ZipFile(data.path("flickr8k", 1), "w") as archive, archive.open("a.png", "w") as file:
        Image.fromarray(photo).save(file, "PNG")
    assert (data.middles[0].mean(), data.photos[0].mean()) == pytest.approx((255, 85), abs=2)


def test_mistakes(tmp_path, refusal):
    command = "replicate", "wampimuk", "--data", tmp_path
    assert "lacks simplewiki, cifar100: run `wampimuk data fetch" in refusal(*command, "--table", 2)
    assert "table must be at most 7" in refusal(*command, "--table", 8)
    assert "repeats must be at least 1" in refusal(*command, "--repeats", 0)
    (tmp_path / "mine.txt").touch()
    assert "already exists" in refusal(*command, "--out", tmp_path)


@pytest.fixture
def slice_of_real_data(real, tmp_path, monkeypatch):
    """Some of each real data set, and spaces small enough to suit it."""
    monkeypatch.setenv("WAMPIMUK_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "data"
    for name in ("cifar100", "flickr8k", "simplewiki"):
        (folder / name).mkdir(parents=True)
    for name in ("norms", "flickr8k/Flickr8k.lemma.token.txt"):
        (folder / name).symlink_to(real(name))
    for name, count in (("cifar100/images.zip", 1000), ("flickr8k/images.zip", 700)):
        with zipfile.ZipFile(real(name)) as whole, zipfile.ZipFile(folder / name, "w") as part:
            for member in sorted(whole.namelist())[:: len(whole.namelist()) // count]:
                part.writestr(member, whole.read(member))
    wanted, lines = dict.fromkeys(paper.CONCEPTS, 10), []
    for number, line in enumerate(islice(read_lines(real("simplewiki/simplewiki.txt.xz")), 150_000)):
        needed = wanted.keys() & line.split()
        if needed or number < 12_000:
            lines += [line] * (4 if needed else 1)  # so that a quarter of the corpus has every label too
        wanted = {word: left - (word in needed) for word, left in wanted.items() if left}
    with lzma.open(folder / "simplewiki/simplewiki.txt.xz", "wt", preset=0, encoding="utf-8") as file:
        file.write("\n".join(lines))
    monkeypatch.setattr(protocols, "choose_hidden", partial(protocols.choose_hidden, sizes=(5, 10)))
    for name, settings in materials.TEXTS.items():
        monkeypatch.setitem(materials.TEXTS, name, settings | {"words": 4000, "dimensions": 50})
    for name, settings in materials.VISUALS.items():
        small = {"words": 64, "dimensions": 50, "size": 42 if name == "dinov2" else 32}
        monkeypatch.setitem(materials.VISUALS, name, settings | small)
    return folder


def test_every_table_on_a_slice_of_the_real_data(slice_of_real_data, cli, tmp_path):
    pytest.importorskip("transformers")
    command = "replicate", "wampimuk", "--data", slice_of_real_data, "--repeats", 2
    result = cli(*command, "--pretrained-images", 4, "--out", tmp_path / "out", "--json")
    assert result.status == 0, result.err
    rows = {row["name"]: row for row in result.json()["rows"]}
    assert {name[:7] for name in rows} == {"MEN cor", *(f"Table {number}" for number in range(2, 8))}
    assert rows["MEN correlation, PPMI"]["ours"] > 0.4
    network = rows["Table 2, paper's recipe, network, top 5"]
    assert network["paper"] == 21.9 and network["low"] <= network["ours"] <= network["high"]
    assert rows["Table 2, best recipe, calibrated, top 5"]["ours"] > 3 * 5.6

    def rank(line):
        return rows[f"Table 7, image to word, {line} photos, context full"]["ours"]

    assert rank("random features, disjoint") == pytest.approx(17.5, abs=2.5)
    assert rank("random features, shared") < 14  # the leak
    assert rank("best recipe, disjoint") < 15
    assert (tmp_path / "out/report.html").read_text().count("<img") == 8
    alone = cli(*command, "--table", 3, "--gap", "--json").json()["rows"]
    assert all(row == rows[row["name"]] for row in alone[:23])
    gap = {row["name"].removeprefix("The gap to Table 2, "): row["ours"] for row in alone[23:]}
    assert gap["with colour RootSIFT, top 20"] != gap["paper's recipe, top 20"]
    assert 0 < gap["ours without centred targets, held out, top 5"] < 100


def test_the_papers_recipe_does_not_follow_the_defaults(tmp_path):
    for name in ("grey", "scenes"):
        space = materials.Materials(tmp_path, 2, 2, False, 1, 0).visual(name)
        assert (space.colour, space.root, space.weighting) == (False, False, "lmi")
    assert materials.TEXTS["LMI"] == {"weighting": "lmi", "power": 1, "centre": False}
