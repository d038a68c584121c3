"""A pretrained DINOv2 encoder (Oquab et al. 2023), loaded by name through the extra `pretrained`."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from PIL import Image

from wampimuk.base.errors import InputError
from wampimuk.datasets.images import Images
from wampimuk.spaces.cache import cached_features, digest
from wampimuk.spaces.visual.sift import resize
from wampimuk.spaces.visual.threads import encode_in_threads

MODEL = "facebook/dinov2-small"

_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_BATCH_PIXELS = 8 * 112**2  # few enough that the activations stay in the processor's cache


def pretrained_features(
    images: Images, model: str = MODEL, size: int = 112, cache: bool = True, crop: bool = True
) -> np.ndarray:
    """(images, features): the class token beside the mean patch token, of each image cropped or squeezed to `size`.

    The model is loaded only if some image is not in the cache.
    """

    def encode(block: Sequence[np.ndarray]) -> list[np.ndarray]:
        block = [centre_crop(image, margined(size), size) if crop else resize(image, size) for image in block]
        _load(model)  # here, so that it is loaded once, and says what to do if torch is missing
        with _one_torch_thread():
            return encode_in_threads(lambda part: _encode(part, model), block, max(_BATCH_PIXELS // size**2, 1))

    recipe = f"pretrained-{digest(model, size, crop)}" if cache else None
    return np.array(list(cached_features(images, encode, recipe, np.float32, batch=64 if size > 64 else 256)))


def margined(size: int) -> int:
    """The shorter side that goes with a crop of `size`: DINOv2's processor takes the middle 224 pixels of 256."""
    return round(size * 256 / 224)


def centre_crop(image: np.ndarray, shorter: int, side: int) -> np.ndarray:
    """The middle `side` square of an image whose shorter side is scaled to `shorter`, rounded as transformers does."""
    old = np.array(image.shape[1::-1])
    new = old * shorter // old.min()
    corner = (new - side) // 2
    box = np.ravel([corner * old / new, (corner + side) * old / new])
    return np.asarray(Image.fromarray(image).resize((side, side), Image.Resampling.BICUBIC, tuple(box)))


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _encode(images: Sequence[np.ndarray], model: str) -> np.ndarray:
    import torch

    pixels = (np.stack(images).astype(np.float32) / 255 - _MEAN) / _DEVIATION
    with torch.inference_mode():
        tokens = _load(model)(pixel_values=torch.from_numpy(pixels).permute(0, 3, 1, 2)).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1).numpy()


@functools.cache
def _load(model: str) -> Any:
    try:
        import torch  # noqa: F401  (transformers imports without it)
        import transformers
    except ImportError as error:
        raise InputError(
            "a pretrained encoder needs an extra: pip install 'wampimuk[pretrained]', or choose the encoder sift"
        ) from error
    transformers.logging.disable_progress_bar()
    try:
        # Safetensors only, and one known architecture: a stored space names its model, and must not run code.
        return transformers.Dinov2Model.from_pretrained(model, use_safetensors=True).eval()
    except (OSError, ValueError) as error:
        raise InputError(f"could not load the model {model}: {str(error).splitlines()[0]}") from error
