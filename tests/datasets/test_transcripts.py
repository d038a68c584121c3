import re
import shutil

import pytest

from wampimuk.base.errors import InputError
from wampimuk.datasets.sources import read_counts

HEAD = "@UTF8\n@Begin\n@Participants:\tSAM Target_Child, MOT Mother\n@ID:\teng|x|SAM|||||Target_Child|||\n"
MEAL = HEAD + "*SAM:\tcookie .\n*MOT:\tmo:re juice , more &-um\n\txxx juice [!] ?\n%com:\tpours\n@End\n"
BATH = HEAD + "*MOT:\tmore ducks &=laughs .\n*CHI:\tduck .\n@End\n"


def test_speech_to_the_child_by_transcript_or_pooled(tmp_path):
    (folder := tmp_path / "corpus" / "Sam").mkdir(parents=True)
    (folder / "meal.cha").write_text(MEAL)
    (folder / "bath.CHA").write_text(BATH, encoding="utf-8-sig", newline="\r\n")
    for source in (folder, folder.parent, shutil.make_archive(tmp_path / "packed", "zip", folder.parent)):
        counts = read_counts(source)
        assert (counts.words, counts.situations) == (("ducks", "juice", "more"), ("bath", "meal"))
        assert counts.matrix.toarray().tolist() == [[1, 0], [0, 2], [1, 2]]
    assert read_counts(folder, pooled=True).matrix.toarray().tolist() == [[1], [2], [3]]


def test_a_child_alone(tmp_path):
    (tmp_path / "a.cha").write_text(HEAD + "*SAM:\tcookie .\n@End\n")
    with pytest.raises(InputError, match="no speech"):
        read_counts(tmp_path / "a.cha")


def test_eve_against_a_search_of_the_adults_lines(real):
    path = real("childes/eve_010600a.cha")
    counts = read_counts(path)
    lines = [line for line in path.read_text().splitlines() if re.match(r"\*(?!CHI)", line)]
    for word in ("juice", "telephone", "hat", "pencil"):
        assert counts.matrix[counts.words.index(word), 0] == sum(line.split().count(word) for line in lines)
    assert all(re.fullmatch(r"[A-Za-z_']+", word) for word in counts.words)
