"""Small folders laid out as Flickr30k Entities is, with drawn photographs."""

import numpy as np
from PIL import Image

COLOURS = {
    "dog": (220, 30, 30),
    "ball": (30, 200, 30),
    "tree": (30, 30, 220),
    "boat": (230, 230, 30),
    "house": (30, 220, 220),
    "horse": (220, 30, 220),
}


def write(folder, name, boxes, sentences, pixels=None, size=(96, 48)):
    """`boxes` are pairs of a list of chains and xmin, ymin, xmax and ymax. Return the photograph's path."""
    for part in ("Annotations", "Sentences", "images"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    objects = ""
    for chains, corners in boxes:
        names = "".join(f"<name>{chain}</name>" for chain in chains)
        sides = "".join(f"<{tag}>{n}</{tag}>" for tag, n in zip(("xmin", "ymin", "xmax", "ymax"), corners, strict=True))
        objects += f"<object>{names}<bndbox>{sides}</bndbox></object>"
    sides = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    (folder / f"Annotations/{name}.xml").write_text(f"<annotation>{sides}{objects}</annotation>")
    (folder / f"Sentences/{name}.txt").write_text("\n".join(sentences))
    path = folder / f"images/{name}_abc.png"
    Image.fromarray(np.zeros((size[1], size[0], 3), np.uint8) if pixels is None else pixels).save(path)
    return path


def drawn(folder, photographs, seed=0):
    """Each photograph has three coloured things side by side, of three heights, and a caption for each."""
    rng = np.random.default_rng(seed)
    for number in range(photographs):
        pixels = np.zeros((48, 96, 3), np.uint8)
        pixels[0, ::32] = rng.integers(0, 100, (3, 3))  # so that no two regions are the same
        kinds = rng.choice(list(COLOURS), 3, replace=False)
        boxes = []
        for place, (kind, height) in enumerate(zip(kinds, rng.permutation([24, 36, 48]), strict=True)):
            pixels[2 : height - 2, 32 * place + 2 : 32 * place + 30] = COLOURS[kind]
            boxes.append(([place + 1], (32 * place + 1, 1, 32 * place + 32, height)))
        sentences = [f"Look at [/EN#{place + 1}/other the {kind}] ." for place, kind in enumerate(kinds)]
        write(folder, f"{seed + 1}{number:03d}", boxes, sentences, pixels)
    return folder
