"""Child-directed speech in CHAT transcripts."""

import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.counts import Counts
from wampimuk.datasets.grids import archived, decode
from wampimuk.datasets.tallies import gather_pairs

Transcript = tuple[str, str, bytes]  # its name as a situation, its name in messages, and its content

_PROSODY = re.compile("[:^\u02c8\u02cc\u2191\u2193]")  # lengthening, pauses, stress and pitch: "o:h" is "oh"


def in_folder(root: Path, files: Sequence[Path]) -> Iterator[Transcript]:
    """Transcripts named by their paths below `root`."""
    for file in files:
        name = file.relative_to(root).with_suffix("").as_posix()
        yield name, str(file), limits.check_file(file, limits.TABLE_BYTES).read_bytes()


def in_zip(path: Path) -> list[Transcript]:
    """The transcripts in a zip, as TalkBank serves a corpus; none if it holds something else."""
    try:
        with zipfile.ZipFile(limits.check_file(path, limits.TABLE_BYTES)) as archive:
            names = [item.filename for item in archived(archive) if item.filename.lower().endswith(".cha")]
            return [(name[:-4], f"{path}, {name}", archive.read(name)) for name in names]
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{path} cannot be unpacked: {error}") from error


def read_chat(transcripts: Iterable[Transcript], encoding: str) -> Counts:
    """Words said by everyone but the target child, with each transcript as a situation."""
    spoken = {name: _words(source, decode(data, encoding, source)) for name, source, data in transcripts}
    # Names leave out the folders that all share, so a zip and its unpacked folder give the same situations.
    paths = [PurePosixPath(name).parts for name in spoken]
    shared = 0
    while all(len(parts) > shared + 1 and parts[shared] == paths[0][shared] for parts in paths):
        shared += 1
    tally = {}
    for parts, words in zip(paths, spoken.values(), strict=True):
        situation = "/".join(parts[shared:])
        tally.update({(word, situation): count for word, count in words.items()})
    if not tally:
        raise InputError("the transcripts hold no speech by anyone but the target child")
    return gather_pairs(tally)


def _words(source: str, text: str) -> Counter[str]:
    import pylangacq

    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    try:
        # The strict parser refuses notation that CHILDES's own older transcripts use.
        chat = pylangacq.CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise InputError(f"{source} is not a CHAT transcript: {error}") from error
    utterances = [utterance for utterance in chat.utterances() if utterance.participant]
    if not utterances and "@Begin" not in text:
        raise InputError(f"{source} is not a CHAT transcript: it has no lines such as '*MOT: more juice ?'")
    children = {"CHI"} | {person.code for person in chat.participants() if person.role == "Target_Child"}
    tokens = (token.word for said in utterances if said.participant not in children for token in said.tokens or ())
    words = (_PROSODY.sub("", token) for token in tokens)
    return Counter(word for word in words if any(map(str.isalnum, word)))
