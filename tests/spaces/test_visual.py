from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline

from wampimuk.base.errors import InputError
from wampimuk.spaces.cache import cached_features, digest
from wampimuk.spaces.matrices import unit
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.visual import sift
from wampimuk.spaces.visual.pretrained import MODEL, pretrained_features
from wampimuk.spaces.visual.space import VisualSpace


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WAMPIMUK_CACHE", str(tmp_path / "cache"))


def blobs(count, size=32, seed=0):
    coarse = np.random.default_rng(seed).integers(0, 256, (count, size // 4, size // 4, 3), dtype=np.uint8)
    return [cv2.resize(image, (size, size), interpolation=cv2.INTER_CUBIC) for image in coarse]


def stripes(angle, seed):
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:32, :32]
    wave = np.sin(x * np.cos(angle) + y * np.sin(angle) + rng.uniform(0, 7))
    return (128 + 60 * wave[..., None] + rng.normal(0, 10, (32, 32, 3))).astype(np.uint8)


def test_descriptors_agree_with_opencvs():
    (image,) = blobs(1, 64)
    points = [cv2.KeyPoint(float(x), float(y), cell / 1.5, 0) for cell, at in sift.grid(64) for y in at for x in at]
    theirs = cv2.SIFT_create(sigma=0.8).compute(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), points)[1]
    assert (sift.describe([image], 64)[0] * unit(theirs)).sum(axis=1).min() > 0.98
    root = np.sqrt(theirs / theirs.sum(axis=1, keepdims=True))
    assert (sift.describe([image], 64, root=True)[0] * root).sum(axis=1).min() > 0.98


def test_only_colour_sift_tells_flat_colours_apart():
    red, green = (np.full((32, 32, 3), colour, np.uint8) for colour in ([200, 0, 0], [0, 102, 0]))
    assert np.ptp(sift.describe([red, green], 32), axis=0).max() < 1e-3
    assert np.linalg.norm(np.diff(sift.describe([red, green], 32, colour=True), axis=0), axis=2).min() > 1


@pytest.mark.parametrize("words", [20, 128, 129, 300])  # the search takes 128 centres at a time
def test_visual_words_match_scikit_learns_k_means(words):
    descriptors = np.random.default_rng(0).random((1000, 128), np.float32)
    axes, centres = sift.learn_vocabulary(descriptors, words, seed=3)
    theirs = KMeans(words, init="random", n_init=1, max_iter=10, random_state=3).fit(descriptors @ axes)
    np.testing.assert_allclose(centres, theirs.cluster_centers_, atol=1e-4)


def test_many_blank_patches_waste_no_visual_words():
    descriptors = np.vstack([np.zeros((500, 128), np.float32), np.random.default_rng(0).random((100, 128), np.float32)])
    assert len(np.unique(sift.learn_vocabulary(descriptors, 20, seed=0)[1], axis=0)) == 20


def test_each_patch_gets_its_nearest_word_and_its_own_region():
    descriptors = sift.describe(blobs(4), 32)
    axes, centres = sift.learn_vocabulary(descriptors.reshape(-1, 128), 150, seed=0)
    nearest = cdist(descriptors.reshape(-1, 128) @ axes, centres).argmin(axis=1)
    np.testing.assert_array_equal(sift.quantise(descriptors, axes, centres).ravel(), nearest)
    quadrants = [2 * (y > 64) + (x > 64) for _, at in sift.grid(128) for y in at for x in at]
    assert sift.regions_of(128, 4).tolist() == quadrants
    assert set(sift.regions_of(16, 16)) == set(range(16))


@pytest.mark.parametrize("options", [{}, {"colour": True, "root": True, "weighting": "root", "regions": 16}])
def test_new_images_are_recognised_through_a_pipeline(options):
    kinds = np.arange(60) % 3
    images = [stripes(kind * np.pi / 3, seed) for seed, kind in enumerate(kinds)]
    pipeline = make_pipeline(VisualSpace(words=32, dimensions=8, **options), Projector())
    pipeline.fit(images[:30], np.eye(3)[kinds[:30]])
    np.testing.assert_array_equal(pipeline.predict(images[30:]).argmax(axis=1), kinds[30:])


def test_a_concept_is_the_lmi_of_its_images_summed_counts(tmp_path):
    images, groups = blobs(6), [[0, 1, 2], [2, 3], [4], [5, 0]]
    space = VisualSpace(words=16, regions=1, colour=False, root=False, weighting="lmi").fit(images, groups=groups)
    words = sift.quantise(sift.describe(images, 32), space.arrays_["axes"], space.arrays_["centres"])
    counts = np.array([np.bincount(words[group].ravel(), minlength=16) for group in groups])
    lmi = unit(counts * np.log(np.maximum(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)), 1)))
    space.save(tmp_path / "visual.npz")
    vectors = VisualSpace.load(tmp_path / "visual.npz").transform(images, groups=groups)
    np.testing.assert_allclose(vectors @ vectors.T, lmi @ lmi.T, atol=1e-4)


def test_the_random_control_knows_an_image_again_and_nothing_else():
    images = blobs(400)
    space = VisualSpace("random").fit(images)
    nudged = [image ^ np.uint8(1) for image in images]
    np.testing.assert_allclose(space.transform(images[::-1]), space.transform(images)[::-1], atol=1e-6)
    assert abs((space.transform(images) * space.transform(nudged)).sum(axis=1).mean()) < 0.01


def test_the_random_control_does_not_give_away_how_many_images_a_concept_has():
    """Concepts that share no image are unrelated, so two large ones are no more alike than two small ones."""
    images = blobs(1500)
    space = VisualSpace("random").fit(images, groups=[[i] for i in range(20)])
    large = space.transform(images, groups=np.arange(300, 1500).reshape(30, 40).tolist())
    small = space.transform(images, groups=[[i] for i in range(20, 300)])
    alike = [(each @ each.T)[np.triu_indices(len(each), 1)].mean() for each in (large, small)]
    assert alike[0] == pytest.approx(alike[1], abs=0.1)  # the standard error is about 0.02


def test_a_stopped_job_resumes():
    images, encoded = blobs(10), []

    def encode(block):
        if len(encoded) == 4 and stop:
            raise KeyboardInterrupt
        encoded.extend(block)
        return [image[0, 0] for image in block]

    stop = True
    with pytest.raises(KeyboardInterrupt):
        list(cached_features(images, encode, "corner", np.uint8, batch=4))
    stop = False
    features = list(cached_features(images[::-1], encode, "corner", np.uint8, batch=4))
    np.testing.assert_array_equal(features, [image[0, 0] for image in images[::-1]])
    assert len(encoded) == 10


def wide(count):
    coarse = (np.random.default_rng(seed).integers(0, 256, (7, 14, 3), dtype=np.uint8) for seed in range(count))
    return [image.repeat(8, axis=0).repeat(8, axis=1) for image in coarse]


def test_dinov2_is_given_images_as_its_own_processor_would_give_them():
    transformers = pytest.importorskip("transformers")
    images = [blobs(1, 500)[0][:333], blobs(1, 96)[0][:, :41]]
    processor = getattr(transformers, "BitImageProcessorPil", None) or transformers.BitImageProcessor  # its older name
    inputs = processor.from_pretrained(MODEL)(images, return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(MODEL)(**inputs).pooler_output.detach()
    # A few pixels round the other way.
    np.testing.assert_allclose(pretrained_features(images, size=224)[:, :384], expected, atol=0.05)


def test_a_stored_space_keeps_its_crop(tmp_path):
    pytest.importorskip("transformers")
    images = wide(4)
    VisualSpace.load(Path(__file__).parents[1] / "stored/space-1-dinov2/visual.npz").save(tmp_path / "old.npz")
    squeezed = VisualSpace.load(tmp_path / "old.npz").transform(images)
    assert squeezed[0] == pytest.approx([0.98196, -0.17753, 0.06512], abs=1e-3)  # as the release that stored it gave
    second = VisualSpace.load(Path(__file__).parents[1] / "stored/space-2/visual.npz")
    assert second.transform(images)[0] == pytest.approx([-0.52014, 0.84654, 0.11322], abs=1e-3)

    new = VisualSpace("dinov2", size=28, dimensions=3)
    cropped = new.fit_transform(images)
    new.save(tmp_path / "new.npz")
    for image in images:
        image[:, :20] = 0  # outside the crop
    np.testing.assert_allclose(VisualSpace.load(tmp_path / "new.npz").transform(images), cropped, atol=1e-4)
    np.testing.assert_allclose(new.transform([new.shrink(image) for image in images]), cropped, atol=1e-2)


def test_squeezed_features_in_the_cache_are_not_served_as_cropped_ones():
    pytest.importorskip("transformers")
    first_release = f"pretrained-{digest(MODEL, 28, 1)}"
    list(cached_features(wide(1), lambda _: [np.zeros(768)], first_release, np.float32, batch=1))
    assert pretrained_features(wide(1), size=28).any()


@pytest.mark.parametrize(
    ("options", "images", "cause"),
    [
        ({"encoder": "surf"}, blobs(3), "unknown encoder"),
        ({"regions": 5}, blobs(3), "regions"),
        ({}, blobs(3), "too few for 4,096"),
        ({"words": 4}, blobs(1), "at least 2"),
        ({"words": 4}, blobs(1) * 3, "all alike"),
        ({"words": 4}, np.zeros((3, 32, 32, 3)), "must be uint8"),
    ],
)
def test_refusals(options, images, cause):
    with pytest.raises(InputError, match=cause):
        VisualSpace(**options).fit(images)
