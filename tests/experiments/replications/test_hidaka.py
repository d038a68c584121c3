from types import SimpleNamespace

import pytest

from wampimuk.experiments.replications.hidaka import choice, scene_tables


def rows_of(cli, *arguments):
    result = cli("replicate", "hidaka", "--runs", 5, "--json", *arguments)
    return {row["name"]: row for row in result.json()["rows"]}


def test_generated_worlds_stand_in_and_say_so(cli, tmp_path):
    rows = rows_of(cli, "--data", tmp_path / "nothing", "--out", tmp_path / "out")
    assert not [name for name in rows if name.startswith(("CHILDES", "ADE20K"))]
    assert rows["generated stand-in for ADE20K: objects"]["ours"] == 3458
    recomputed = [
        row for name, row in rows.items() if row["paper"] and name.startswith(("uniform", "Zipf", "the paper"))
    ]
    assert len(recomputed) == 8
    for row in recomputed:
        assert row["ours"] == pytest.approx(row["paper"], rel=0.15 if "minute" in row["name"] else 0.004)
    assert rows["permuted: its mean over all mixes"]["high"] < rows["permuted: min(Pq) at the uniform mix"]["ours"]
    assert len(list((tmp_path / "out" / "figures").glob("figure?.p??"))) == 8
    assert (tmp_path / "out" / "report.html").read_text().count("is generated, because") == 1


def test_real_data_is_used_when_present(cli, real):
    real("childes/childes_english.csv")
    rows = rows_of(cli, "--data", real("ade20k/scene_object.csv").parent.parent)
    assert rows["CHILDES: words"]["ours"] == 45_594
    assert rows["ADE20K: ratio of bounds"]["ours"] == pytest.approx(214.763, abs=0.001)
    assert rows["ADE20K: ratio of medians, passive over optimal"]["ours"] == pytest.approx(138, abs=1)


def save(path, text):
    path.parent.mkdir()
    path.write_text(text)


def test_the_sun_table_comes_first_and_is_compared_with_the_paper(cli, tmp_path, caplog):
    save(tmp_path / "sun/sundb_fulldata.txt", "pier|p/pier/a.xml|1|sky|6|boat|2\nmisc|misc/b.xml|1|sky|1\n")
    save(tmp_path / "ade20k/scene_object.csv", "scene,object,count\npark,dog,1\npark,tree,1\nhome,cup,1\n")
    rows = rows_of(cli, "--data", tmp_path, "--out", tmp_path / "out")
    # The boat is a quarter of the pier, and a passive learner is there half the time.
    expected = {"objects": 2, "scenes": 2, "min(Pq), passive": 1 / 8, "min(Pq), optimal": 1 / 4, "ratio of bounds": 2}
    for name, value in expected.items():
        assert rows[f"SUN: {name}"]["ours"] == pytest.approx(value)
        assert rows[f"SUN: {name}"]["note"] == "differs from the paper"
    assert "objects 2, not 3,458; scenes 2, not 1,111" in caplog.text and "not 235.3" in caplog.text
    assert rows["ADE20K: objects"]["ours"] == 3
    report = (tmp_path / "out" / "report.html").read_text()
    assert "rare objects (SUN)" in report and "in place of" not in report


@pytest.mark.parametrize(("ratio", "verdict"), [(235.34, "agrees with the paper"), (235.36, "differs from the paper")])
def test_agreement_is_judged_to_the_digits_printed(tmp_path, monkeypatch, caplog, ratio, verdict):
    lines = [f"scene/{k % 1111}|s/{k}.xml|1|thing {k}|1\n" for k in range(3458)]
    save(tmp_path / "sun/sundb_fulldata.txt", "".join(lines))
    best = SimpleNamespace(p_min_passive=8.296e-9, p_min_optimal=1.9524e-6, ratio=ratio)
    monkeypatch.setattr(choice, "plan", lambda world: best)
    (table,) = scene_tables.find(tmp_path)
    notes = [row.note for row in choice._published_rows(table)]
    assert notes == [*["agrees with the paper"] * 4, verdict]
    assert ("does not give" in caplog.text) == verdict.startswith("differs")
