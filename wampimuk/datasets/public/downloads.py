"""Public data sets: where each is, who made it, on what terms, and fetching it into the data folder."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from wampimuk.base.errors import InputError, check_choice
from wampimuk.base.ownership import writing
from wampimuk.base.progress import log, progress
from wampimuk.base.storage import atomic, data_folder
from wampimuk.datasets.counts import sun
from wampimuk.datasets.public import conversions

_TIMEOUT = 30  # seconds of silence
_RETRIES = 3  # after 1, 2 and 3 seconds


@dataclass(frozen=True)
class Remote:
    """One file to download."""

    path: str  # below the data folder
    url: str
    checksum: str | None = None
    check: Callable[[bytes, str], None] | None = None  # with no checksum: refuses a content, naming it as told


@dataclass(frozen=True)
class Dataset:
    """A public data set. `convert(downloads, targets)` writes the files in `makes`, and then any `whole`."""

    contents: str
    credit: str
    terms: str
    remotes: tuple[Remote, ...] = ()
    makes: tuple[str, ...] = ()
    convert: Callable[[Sequence[Path], Sequence[Path]], None] | None = None
    by_hand: str = ""  # how to get it, where it has no address
    whole: str = ""  # the file that has the photographs too, which may be a download
    lacks: str = ""  # what the download leaves for the user to get, and how

    @property
    def files(self) -> tuple[str, ...]:
        """The files that the rest of Wampimuk reads, below the data folder."""
        return self.makes or tuple(remote.path for remote in self.remotes)

    def present(self, folder: Path) -> bool:
        """Whether all those files are in `folder`."""
        return all((folder / file).exists() for file in self.files)


def _one(path: str, url: str, checksum: str) -> tuple[Remote]:
    return (Remote(path, url, checksum),)


_GITHUB = "https://raw.githubusercontent.com"
_CHANG = f"{_GITHUB}/tylerachang/word-acquisition-language-models/1182df1d388be189214da0184ee04a416dec18cc/r_code"
_ENTITIES = f"{_GITHUB}/BryanPlummer/flickr30k_entities/68b3d6f12d1d710f96233f6bd2b6de799d6f4e5b"
_MINIPLACES = f"{_GITHUB}/CSAILVision/miniplaces/b180bffabd727428fe798cbfe01bf19a2e9b19e2"
_ROLLINS = f"{_GITHUB}/paynesa/locating-word-referents/7eac1fa959c317324d75851409b8b30c0db10a21/curricula"
_SUN = f"{_GITHUB}/kachergis/active-zipf/2f97279a8b51cb280a1198926016e2d8815e196a/corpusXSL/SUNdb"
_WIKI = f"{_GITHUB}/hudsonmiears/Automatic-Text-Selector/8a9755705745e7980814ade707993bbd11cd8579"
_WIKI_FILES = [f"extracted/A{'AB'[number // 100]}/wiki_{number % 100:02d}" for number in range(119)]

DATASETS = {
    "ade20k": Dataset(
        "Objects in 1,072 kinds of scene, from ADE20K's 2016 index",
        "Zhou, Zhao, Puig, Fidler, Barriuso & Torralba (2017)",
        "annotations BSD-3, MIT CSAIL",
        _one(
            "ade20k/index_ade20k.mat",
            f"{_GITHUB}/CSAILVision/unifiedparsing/c0b2ae1e5aee233f5dc61c5cf9b9e1302cb27111"
            "/meta_file/ade20k/index_ade20k.mat",
            "sha256:088c465b471081b75f1feb9d55d81a39a696807d69cabcafe1854de4fe4be5a6",
        ),
        ("ade20k/scene_object.csv",),
        conversions.ade20k,
        whole="ade20k/index_ade20k.mat",
    ),
    "childes": Dataset(
        "Word counts of English speech around children",
        "CHILDES contributors (MacWhinney 2000), counted by Braginsky",
        "CC BY-NC-SA 3.0",
        _one(
            "childes/childes_english.csv",
            f"{_GITHUB}/mikabr/aoa-prediction/67764a7a4dfdd743278b8a56d042d25723dbdec7"
            "/aoa_unified/aoa_loading/predictors/childes/data/childes_english.csv",
            "sha256:f7cbb8d077692acc86a768a6c14f0a6807272383b21af60e38f9a7bf5ca8a539",
        ),
    ),
    "cifar100": Dataset(
        "60,000 small photographs of 100 concepts",
        "Krizhevsky (2009)",
        "citation asked",
        _one(
            "cifar100/cifar-100-binary.tar.gz",
            "https://www.cs.toronto.edu/~kriz/cifar-100-binary.tar.gz",
            "md5:03b5dce01913d631647c71ecec9e9cb8",
        ),
        ("cifar100/images.zip",),
        conversions.cifar100,
    ),
    "concreteness": Dataset(
        "Concreteness ratings of 39,954 words",
        "Brysbaert, Warriner & Kuperman (2014)",
        "not stated",
        _one(
            "norms/concreteness.tsv",
            f"{_CHANG}/tacl_data/concreteness_data.tsv",
            "sha256:7729a39bc68b5885ff4778953947723de5951cd3776a4d774c75b8ac2a4a26a5",
        ),
    ),
    "entities": Dataset(
        "Boxes and marked captions for Flickr30k's photographs, which come by request",
        "Plummer et al. (2015); Young, Lai, Hodosh & Hockenmaier (2014); photographs by Flickr users",
        "non-commercial research or education",
        (Remote("entities/annotations.zip", f"{_ENTITIES}/annotations.zip"),),
        lacks="the photographs cannot be downloaded: request Flickr30k from its makers, or Flickr8k at "
        "https://forms.illinois.edu/sec/1713398, and put their folder or zip beside annotations.zip",
    ),
    "flickr8k": Dataset(
        "8,091 photographs with five captions each",
        "Hodosh, Young & Hockenmaier (2013); photographs by Flickr users",
        "reported to be non-commercial",
        makes=("flickr8k/Flickr8k.lemma.token.txt", "flickr8k/images.zip"),
        by_hand="request it at https://forms.illinois.edu/sec/1713398",
    ),
    "fm": Dataset(
        "24 recordings of play: utterances, with the objects present and meant, gaze and hands",
        "Frank, Tenenbaum & Fernald (2013), in the R package XSLmodels",
        "GPL-3 or later",
        makes=("situated/fm",),
        by_hand="copy the folder data-raw/data/FMcorpus from https://github.com/kachergis/XSLmodels",
    ),
    "men": Dataset(
        "Similarity ratings of 3,000 word pairs",
        "Bruni, Tran & Baroni (2014)",
        "CC BY 2.0",
        makes=("norms/men.txt",),
        by_hand="get it from its authors, give it the header 'word1 word2 score'",
    ),
    "miniplaces": Dataset(
        "3,873 photographs in 97 kinds of place, with their objects outlined",
        "MiniPlaces: Zhou, Khosla and colleagues, from Places2",
        "the kit MIT; the photographs reported to be non-commercial",
        (
            Remote("miniplaces/data.tar.gz", "https://places.csail.mit.edu/miniplaces/data/data.tar.gz"),
            Remote("miniplaces/kit/object_categories.txt", f"{_MINIPLACES}/data/object_categories.txt"),
        ),
        ("miniplaces/data.zip", "miniplaces/object_categories.txt"),
        conversions.miniplaces,
    ),
    "rollins": Dataset(
        "680 utterances to infants, with the objects in view, and a gold lexicon",
        "Rollins (CHILDES), annotated by Stevens, Gleitman, Trueswell & Yang (2017)",
        "the copy states none; CHILDES is CC BY-NC-SA 3.0",
        (
            Remote(
                "situated/rollins.txt",
                f"{_ROLLINS}/rollins.txt",
                "sha256:62d95feb6787d78efdd7231b3f291e52b4c7c4fdd54705fbde6a2e6d925d5ac8",
            ),
            Remote(
                "situated/rollins_gold.txt",
                f"{_ROLLINS}/gold.txt",
                "sha256:3a949451215d7dc393ff2ff4a71f0d9355d6e99c2c418e2b49e90aba048123ca",
            ),
        ),
    ),
    "simplewiki": Dataset(
        "Simple English Wikipedia of about February 2017",
        "its contributors",
        "CC BY-SA",
        tuple(Remote(f"simplewiki/{file}", f"{_WIKI}/{file}") for file in _WIKI_FILES),
        ("simplewiki/simplewiki.txt.xz",),
        conversions.simplewiki,
    ),
    "sun": Dataset(
        "Objects by scene: Hidaka et al.'s own table, from the SUN database",
        "Hidaka, Torii & Kachergis (2017), from Xiao, Hays, Ehinger, Oliva & Torralba (2010)",
        "not stated",
        (Remote(f"sun/{sun.FILE_NAME}", f"{_SUN}/{sun.FILE_NAME}", check=sun.check_sun),),
        whole=f"sun/{sun.FILE_NAME}",
    ),
    "sun2012": Dataset(
        "Objects by scene, from SUN2012's annotations",
        "Xiao, Hays, Ehinger, Oliva & Torralba (2010)",
        "not stated",
        (Remote("sun2012/SUN2012.tar", "https://people.csail.mit.edu/aespielberg/SUN2012/SUN2012.tar"),),
        ("sun2012/scene_object.csv",),
        conversions.sun2012,
        whole="sun2012/scene_image_object.csv",
    ),
    "wordbank": Dataset(
        "Share of children who say each of 680 words at 16 to 30 months",
        "Wordbank (Frank, Braginsky, Yurovsky & Marchman 2017)",
        "CC BY 4.0",
        _one(
            "norms/wordbank_production.csv",
            f"{_CHANG}/tacl_data/child_data/child_american_english_proportions.csv",
            "sha256:4d87e0d1921efb789a1cbc08adc28b7b5266c16c75c117a0ce1cc18d4d1017c9",
        ),
    ),
    "xsl": Dataset(
        "44 cross-situational experiments, with people's accuracy",
        "Kachergis, Yu, Shiffrin and colleagues, in the R package XSLmodels",
        "GPL-3 or later",
        _one(
            "xsl/xsl_datasets.rda",
            f"{_GITHUB}/kachergis/XSLmodels/79f7fdbdc3786fdfd6cc5ff36d87098cf4bd9e1d/data/xsl_datasets.rda",
            "sha256:9659e803c803b2fe009e51da272f2457e3f01a80b3e2b3cad57d974aef780eda",
        ),
        ("xsl/training.csv", "xsl/tests.csv", "xsl/accuracy.csv"),
        conversions.xsl,
    ),
}


def fetch(
    name: str, data: str | Path | None = None, *, mirror: str | None = None, overwrite: bool = False
) -> list[Path]:
    """Download a data set into the data folder, convert it, and return the files that are ready to use.

    Files already there are kept, so a download can be resumed, or done by hand. `mirror` is the address of a server
    laid out like the data folder. `overwrite` fetches whatever no checksum vouches for, and converts again.
    """
    dataset = DATASETS[check_choice("data set", name.lower(), DATASETS)]
    folder = data_folder(data)
    files = [folder / file for file in dataset.files]
    if dataset.makes and dataset.present(folder) and not (overwrite and dataset.remotes):
        return files
    if dataset.by_hand:
        places = " and ".join(map(str, files))
        raise InputError(f"{name} cannot be downloaded: {dataset.by_hand}, and save it as {places}")
    missing = [remote for remote in dataset.remotes if not _in_place(remote, folder / remote.path, overwrite)]
    if missing:
        with progress(f"Downloading {name}", len(missing)) as advance:
            for done, remote in enumerate(missing, 1):
                url = f"{mirror.rstrip('/')}/{quote(remote.path)}" if mirror else remote.url
                _download(remote, url, folder / remote.path, len(missing) - done)
                advance(1)
    if dataset.convert:
        more = {dataset.whole} - {"", *(remote.path for remote in dataset.remotes)}
        targets = [*files, *(folder / file for file in more)]
        with ExitStack() as stack:  # so that no file appears unless all are finished
            partials = [stack.enter_context(writing(file, overwrite)) for file in targets]
            dataset.convert([folder / remote.path for remote in dataset.remotes], partials)
    if dataset.lacks:
        log.warning("%s: %s", name, dataset.lacks)
    return files


def _is_web_page(path: Path) -> bool:
    """A proxy or a login screen answers with one, and calls that success."""
    with path.open("rb") as file:
        return file.read(512).lstrip().lower().startswith((b"<!doctype", b"<html"))


def _in_place(remote: Remote, path: Path, overwrite: bool) -> bool:
    """Whether the file need not be fetched. One that differs may be the user's own, so it is never replaced."""
    import pooch

    if not path.exists():
        return False
    if remote.checksum:
        algorithm, _, digest = remote.checksum.partition(":")
        intact = pooch.file_hash(str(path), algorithm) == digest
    elif overwrite:
        return False
    else:
        intact = not _is_web_page(path)
    if not intact:
        raise InputError(f"{path} is not the published file: move or delete it, and fetch again")
    _check_form(remote, path, str(path), "Move or delete it, and fetch again")
    return True


def _check_form(remote: Remote, path: Path, source: str, advice: str) -> None:
    if remote.check:
        try:
            remote.check(path.read_bytes(), source)
        except InputError as error:
            raise InputError(f"{error}. {advice}") from error


def _download(remote: Remote, url: str, path: Path, more: int) -> None:
    """Fetch one file. `more` is the number of files still to come."""
    import pooch
    import requests

    advice = f"Download {remote.url} yourself, save it as {path}, and run this command again"
    if more:
        advice += f" ({more} more files follow: `wampimuk data list --json` has them all)"
    pooch.get_logger().setLevel("WARNING")
    with atomic(path) if remote.checksum else writing(path, True) as partial:
        name = partial.name
        source = pooch.Pooch(partial.parent, "", {name: remote.checksum}, {name: url}, retry_if_failed=_RETRIES)
        try:
            source.fetch(name, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT, chunk_size=2**20))
        except requests.HTTPError as error:
            status = getattr(error.response, "status_code", "")
            raise InputError(f"{url} gave HTTP status {status}. {advice}") from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise InputError(f"the transfer of {url} broke off. Try again. Or: {advice}") from error
        except requests.RequestException as error:
            raise InputError(f"cannot reach {url}. {advice}") from error
        except ValueError as error:
            raise InputError(f"what {url} sent has the wrong checksum, and was discarded. {advice}") from error
        if _is_web_page(partial):
            raise InputError(f"what {url} sent is a web page, and was discarded. {advice}")
        _check_form(remote, partial, f"what {url} sent", f"It was discarded. {advice}")
        # pooch leaves a file that only its owner can read, and a lab shares its data folder.
        partial.chmod(path.parent.stat().st_mode & 0o666)
