import io
import shutil
import struct
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.images import read_image, read_images

PIXELS = np.random.default_rng(0).integers(0, 256, (70, 90, 3), dtype=np.uint8)


def save(path, image=PIXELS, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(path, **options)
    return path


def test_a_folder_and_its_zip_read_alike(tmp_path):
    root = tmp_path / "set"
    save(root / "train/Maple tree/b.PNG")
    save(root / "dog/a.png", PIXELS[:9, :9])
    save(root / "loose.bmp")
    (root / "dog/notes.txt").write_text("not an image")
    (root / "dog/._a.png").write_text("what macOS adds")
    for source in (root, shutil.make_archive(root, "zip", root), shutil.make_archive(root, "gztar", root)):
        images = read_images(source)
        assert images.by_concept() == {"Maple tree": [2], "dog": [0]}
        assert images.unreadable == ()
        np.testing.assert_array_equal(images[0], PIXELS[:9, :9])
        np.testing.assert_array_equal(images.select([2])[0], PIXELS)


def test_a_class_folder_may_be_a_link(tmp_path):
    save(tmp_path / "elsewhere/a.png")
    (tmp_path / "set").mkdir()
    (tmp_path / "set/dog").symlink_to(tmp_path / "elsewhere")
    assert read_images(tmp_path / "set").tags == (("dog",),)


def test_a_checked_jpeg_is_still_given_at_full_size(tmp_path):
    save(tmp_path / "dog/a.jpg", np.zeros((300, 400, 3), np.uint8))
    assert read_images(tmp_path)[0].shape == (300, 400, 3)


def test_grey_deep_transparent_and_turned_images(tmp_path):
    grey = PIXELS[..., 0]
    np.testing.assert_array_equal(read_image(save(tmp_path / "g.png", grey)), np.dstack([grey] * 3))
    np.testing.assert_array_equal(read_image(save(tmp_path / "d.png", grey.astype(np.uint16) * 257))[..., 1], grey)
    clear = np.array([[[10, 20, 30, 255], [10, 20, 30, 0]]], np.uint8)
    assert read_image(save(tmp_path / "a.png", clear)).tolist() == [[[10, 20, 30], [255, 255, 255]]]
    exif = Image.Exif()
    exif[0x0112] = 6  # held upright, as phones record it
    np.testing.assert_array_equal(read_image(save(tmp_path / "t.png", exif=exif)), np.rot90(PIXELS, -1))


def test_unreadable_images_are_named_and_counted(tmp_path, caplog):
    save(tmp_path / "dog/good.jpg")
    (tmp_path / "dog/cut.jpg").write_bytes((tmp_path / "dog/good.jpg").read_bytes()[:1500])
    (tmp_path / "dog/empty.png").touch()
    images = read_images(tmp_path)
    assert (images.names, images.unreadable) == (("dog/good.jpg",), ("dog/cut.jpg", "dog/empty.png"))
    assert "2 unreadable of 3 images: dog/cut.jpg, dog/empty.png" in caplog.text


def test_the_esp_layout(tmp_path):
    for folder in ("originals", "thumbnails"):
        save(tmp_path / "ESPGame100k" / folder / "x.jpg")
    (tmp_path / "ESPGame100k/labels").mkdir()
    (tmp_path / "ESPGame100k/labels/x.jpg.desc").write_bytes(b"dog\r\nred ball\r\n\r\ndog\r\n")
    assert read_images(tmp_path).tags == (("dog", "red ball"),)


def cifar(path, train):
    with tarfile.open(path, "w:gz") as archive:
        for name, data in {"fine_label_names.txt": b"apple\nmaple_tree\n\n", "train.bin": train}.items():
            member = tarfile.TarInfo(f"cifar-100-binary/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path


def test_cifars_binary_archive(tmp_path):
    picture = PIXELS[:32, :32]
    record = bytes([17, 1]) + b"".join(picture[..., plane].tobytes() for plane in range(3))
    images = read_images(cifar(tmp_path / "c.tar.gz", record))
    assert images.tags == (("maple_tree",),)
    np.testing.assert_array_equal(images[0], picture)
    with pytest.raises(InputError, match="cut short"):
        read_images(cifar(tmp_path / "d.tar.gz", record[:-1]))


def test_refusals(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("words")
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    for name, cause in {"none": "no such", "a.txt": "not a folder, zip", "empty.zip": "no readable images"}.items():
        with pytest.raises(InputError, match=cause):
            read_images(tmp_path / name)
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 100)
    with pytest.raises(InputError, match="too many pixels"):
        read_image(save(tmp_path / "big.png"))


RAMP = np.arange(256).reshape(16, 16)


@pytest.mark.parametrize(
    ("levels", "grey"),
    [
        (np.float32(RAMP / 255), RAMP),
        (np.float32(RAMP[:4] / 255), RAMP[:4]),  # a dark picture stays dark
        (np.float32(RAMP[:4]), RAMP[:4]),
        (np.int32(RAMP[:4]), RAMP[:4]),
        (np.float32(RAMP / 127.5 - 1), RAMP),
        (np.float32(RAMP / 250), RAMP),
        (np.int32(RAMP * 257), RAMP),
        (np.int32(RAMP * 8_000_000), RAMP),
        (np.int32(RAMP * 8 - 1000), RAMP),
        (np.float32(RAMP * 0), RAMP * 0),
    ],
)
def test_float_and_32_bit_grey(tmp_path, levels, grey):
    np.testing.assert_array_equal(read_image(save(tmp_path / "a.tif", levels)), np.dstack([grey] * 3))


def test_unsigned_32_bit_grey(tmp_path):
    path = save(tmp_path / "a.tif", np.uint32(RAMP * 0x01010101).view(np.int32))
    sample_format = struct.Struct("<HHIH")  # TIFF's tag 339 is 2 for signed levels, and 1 for unsigned
    path.write_bytes(path.read_bytes().replace(sample_format.pack(339, 3, 1, 2), sample_format.pack(339, 3, 1, 1)))
    np.testing.assert_array_equal(read_image(path)[..., 0], RAMP)


def test_16_bit_grey_with_a_transparent_level(tmp_path):
    levels = np.array([[0, 1000, 1001, 40 * 256]], np.uint16)
    assert read_image(save(tmp_path / "a.png", levels, transparency=1000))[0, :, 0].tolist() == [0, 255, 3, 40]
    assert read_image(save(tmp_path / "a.pgm", levels))[0, :, 0].tolist() == [0, 3, 3, 40]


def test_missing_pixels_are_refused_with_the_cause(tmp_path):
    save(tmp_path / "a.tif", np.array([[0.5, np.nan]], np.float32))
    with pytest.raises(InputError, match="has pixels that are NaN"):
        read_images(tmp_path)
