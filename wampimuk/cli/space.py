"""`wampimuk space`: from one's own corpus and images to a projector that names photos."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from wampimuk.base.errors import InputError, check_choice
from wampimuk.cli.output import Json, Overwrite, print_json, print_table

app = typer.Typer(help="Build text and visual spaces, fit a projector between them, and name photos.")

Space = Annotated[Path, Option(help="The folder that holds the spaces and the projector.")]
Images = Annotated[Path, Argument(help="A folder or zip of class folders, CIFAR-100's archive, or an ESP folder.")]
Captions = Annotated[Path | None, Option(help="Tag the images with the words of these captions, as in Flickr8k.")]
Dimensions = Annotated[int, Option(help="Dimensions kept by the SVD.")]
Seed = Annotated[int, Option(help="Random seed.")]
Count = Annotated[int, Option(help="How many words to list.")]
Photos = Annotated[list[Path], Argument(help="Image files.")]

_FOLDER = Path("space")


@app.command()
def text(
    corpus: Annotated[Path | None, Argument(help="Text, plain or compressed, or a folder of it.")] = None,
    space: Space = _FOLDER,
    vectors: Annotated[Path | None, Option(help="Take the vectors from this GloVe or word2vec file.")] = None,
    images: Annotated[Path | None, Option(help="Keep the labels of these images as they are spelled.")] = None,
    protect: Annotated[list[str] | None, Option(help="Keep these words as they are spelled; commas between.")] = None,
    words: Annotated[int | None, Option(help="Words to keep. Default: 30,000, or all of --vectors.")] = None,
    window: Annotated[int, Option(help="Tokens of context on each side.")] = 20,
    weighting: Annotated[str, Option(help="ppmi, or lmi as in the paper.")] = "ppmi",
    dimensions: Dimensions = 300,
    power: Annotated[float, Option(help="Exponent on the singular values; 1 in the paper.")] = 0.5,
    centre: Annotated[bool, Option(help="Take the mean vector away, which the paper does not.")] = True,
    lemmatise: Annotated[bool, Option(help="Count dogs as dog.")] = True,
    language: Annotated[str, Option(help="The language of the lemmas, such as en or de.")] = "en",
    men: Annotated[Path | None, Option(help="Similarity ratings. Default: norms/men.txt in the real data.")] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Build the text space from a corpus, or import it from word vectors."""
    from wampimuk.base.progress import log
    from wampimuk.base.storage import data_folder
    from wampimuk.datasets.images import read_images
    from wampimuk.datasets.people.norms import read_similarities
    from wampimuk.spaces.text.space import build_text_space, import_text_space

    path = _claim(space, "text", overwrite)
    ratings = men or data_folder() / "norms" / "men.txt"
    pairs = read_similarities(ratings) if men or ratings.exists() else []
    if vectors:
        built = import_text_space(vectors, words=words, corpus=corpus, window=window)
    elif corpus:
        built = build_text_space(
            corpus,
            words=30_000 if words is None else words,
            window=window,
            weighting=weighting,
            dimensions=dimensions,
            power=power,
            centre=centre,
            lemmatise=lemmatise,
            language=language,
            protect=[*_listed(protect), *(read_images(images).by_concept() if images else ())],
            seed=seed,
        )
    else:
        raise InputError("give a corpus, or word vectors with --vectors")
    built.save(path, overwrite)
    correlation, rated = None, 0
    try:
        correlation, rated = built.correlation(pairs)
    except InputError as error:
        if men:
            log.warning("%s", error)
    shape = dict(zip(("words", "dimensions"), built.vectors.shape, strict=True))
    _summarise({"path": str(path), **shape, "men": correlation, "men_pairs": rated}, json)


@app.command()
def images(
    images: Images,
    space: Space = _FOLDER,
    encoder: Annotated[str, Option(help="sift; dinov2, which needs the extra `pretrained`; or random.")] = "sift",
    words: Annotated[int, Option(help="SIFT's visual words.")] = 4096,
    regions: Annotated[int, Option(help="SIFT's regions: 1, 4, 9 or 16.")] = 4,
    colour: Annotated[bool, Option(help="Use colour SIFT, and not the paper's grey.")] = True,
    root: Annotated[bool, Option(help="Use RootSIFT, which the paper does not.")] = True,
    weighting: Annotated[str, Option(help="For SIFT's counts: root, ppmi, or lmi as in the paper.")] = "root",
    dimensions: Dimensions = 300,
    size: Annotated[int | None, Option(help="Images' side in pixels. Default: suits the encoder.")] = None,
    model: Annotated[str, Option(help="The name or folder of the DINOv2 model.")] = "facebook/dinov2-small",
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Build the visual space from images. A job that is stopped resumes."""
    from wampimuk.datasets.images import read_images
    from wampimuk.spaces.visual.space import VisualSpace

    path = _claim(space, "images", overwrite)
    sift: dict[str, Any] = {"words": words, "regions": regions, "colour": colour, "root": root, "weighting": weighting}
    built = VisualSpace(encoder, **sift, dimensions=dimensions, size=size, model=model, seed=seed)
    built.check()
    found = read_images(images)
    vectors = built.fit_transform(found)
    built.save(path, overwrite)
    counts = {"images": len(found), "unreadable": len(found.unreadable), "concepts": len(found.by_concept())}
    _summarise({"path": str(path), **counts, "dimensions": vectors.shape[1]}, json)


@app.command()
def fit(
    images: Images,
    space: Space = _FOLDER,
    captions: Captions = None,
    projector: Annotated[str, Option(help="linear, cca, svd, network, ridge or ranking.")] = "ridge",
    hidden: Annotated[int, Option(help="The network's hidden units.")] = 20,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Fit the projector from images to their labels, choosing its settings on held-out concepts."""
    from wampimuk.datasets.images import read_images
    from wampimuk.datasets.text.captions import read_captions
    from wampimuk.spaces.naming import fit_namer, part_of, tag_by_captions
    from wampimuk.spaces.projectors import METHODS
    from wampimuk.spaces.text.space import TextSpace
    from wampimuk.spaces.visual.space import VisualSpace

    check_choice("projector", projector, METHODS)
    path = _claim(space, "fit", overwrite)
    words, visual = TextSpace.load(part_of(space, "text")), VisualSpace.load(part_of(space, "images"))
    found = read_images(images)
    if captions:
        found = tag_by_captions(found, read_captions(captions), words.tokeniser)
    namer = fit_namer(words, visual, found, projector, hidden=hidden, seed=seed)
    _claim(space, "fit", overwrite)  # another command may have written it meanwhile
    namer.save_projector(space)
    chosen = {"penalty": namer.projector.penalty, **vars(namer.retrieval)}
    scores = {f"held_out_{kind}": namer.held_out.get(kind) for kind in ("seen", "unseen", "harmonic")}
    _summarise({"path": str(path), "concepts": len(namer.seen), "projector": projector, **chosen, **scores}, json)


@app.command()
def neighbours(
    word: Annotated[str, Argument(help="A word of the space, or with --sentence a new one.")],
    space: Space = _FOLDER,
    sentence: Annotated[list[str] | None, Option(help="Use only this sentence about it. May be repeated.")] = None,
    method: Annotated[str, Option(help="For sentences: alacarte, counts (the paper's) or sum.")] = "alacarte",
    count: Count = 10,
    json: Json = False,
) -> None:
    """List a word's nearest neighbours in the text space."""
    from wampimuk.spaces.naming import part_of
    from wampimuk.spaces.text.space import TextSpace

    words = TextSpace.load(part_of(space, "text"))
    found = words.neighbours(words.embed(word, sentence, method) if sentence else word, count)
    if json:
        print_json({"word": word, "neighbours": [{"word": near, "cosine": cosine} for near, cosine in found]})
    else:
        print_table(["word", "cosine"], [(near, round(cosine, 3)) for near, cosine in found])


@app.command()
def name(
    photos: Photos,
    space: Space = _FOLDER,
    labels: Annotated[list[str] | None, Option(help="Choose among these; commas between. Default: all words.")] = None,
    new: Annotated[list[str] | None, Option(help="Choose among these new words; commas between.")] = None,
    sentence: Annotated[list[str] | None, Option(help="A sentence that uses a new word. May be repeated.")] = None,
    count: Count = 5,
    json: Json = False,
) -> None:
    """Name photos, with words that the projector never saw a picture of, or that you have only just used."""
    from wampimuk.datasets.images import read_image
    from wampimuk.spaces.naming import Namer

    pixels, namer, words = [read_image(photo) for photo in photos], Namer.load(space), _listed(new)
    said: dict[str, list[str]] = {word: [] for word in words}
    for each in sentence or ():
        used = [word for word in words if len(words) == 1 or re.search(rf"(?i)\b{re.escape(word)}(e?s)?\b", each)]
        if not used:
            raise InputError(f"{each!r} uses none of the new words: name them with --new")
        for word in used:
            said[word].append(each)
    found = list(zip(map(str, photos), namer.name(pixels, _listed(labels), count, said), strict=True))
    if json:
        rows = [{"path": path, "names": [{"word": w, "score": s} for w, s in names]} for path, names in found]
        print_json({"photos": rows})
    else:
        print_table(["photo", "word", "score"], [(path, w, round(s, 3)) for path, names in found for w, s in names])


@app.command()
def find(
    word: Annotated[str, Argument(help="A word of the space, or with --sentence a new one.")],
    photos: Photos,
    space: Space = _FOLDER,
    sentence: Annotated[list[str] | None, Option(help="Use only this sentence about it. May be repeated.")] = None,
    json: Json = False,
) -> None:
    """Is this a wampimuk? Rank photos by how well they fit a word."""
    from wampimuk.datasets.images import read_image
    from wampimuk.spaces.naming import Namer

    found = Namer.load(space).find(word, [read_image(photo) for photo in photos], sentence or ())
    if json:
        print_json({"word": word, "photos": [{"path": str(photos[i]), "cosine": cosine} for i, cosine in found]})
    else:
        print_table(["photo", "cosine"], [(str(photos[i]), round(cosine, 3)) for i, cosine in found])


def _claim(space: Path, step: str, overwrite: bool) -> Path:
    """Refuse, before the work, a place where its result could not be written."""
    from wampimuk.spaces.naming import FILES, check_step

    if space.is_file():
        raise InputError(f"--space should be a folder, and {space} is a file")
    check_step(space, step, overwrite)
    return space / FILES[step]


def _listed(values: list[str] | None) -> list[str]:
    return [word.strip() for value in values or () for word in value.split(",") if word.strip()]


def _summarise(facts: dict[str, Any], json: bool) -> None:
    if json:
        print_json(facts)
    else:
        print_table(["", "value"], [(key.replace("_", " "), value) for key, value in facts.items()])
