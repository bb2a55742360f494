from ellie_dataset.upstream.parsed import parsed_once


def test_a_file_is_parsed_again_only_if_it_or_its_copy_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    (data := tmp_path / "data").write_text("one")
    assert parsed_once([data], lambda: [1]) == parsed_once([data], lambda: [2]) == [1]
    [kept] = (tmp_path / "cache").rglob("*.json")
    kept.write_text(kept.read_text()[:-1])
    assert parsed_once([data], lambda: [3]) == [3]
    data.write_text("two")
    assert parsed_once([data], lambda: [4]) == [4]


def test_a_cache_that_cannot_be_written_does_no_harm(tmp_path, monkeypatch):
    (data := tmp_path / "data").write_text("one")
    monkeypatch.setattr("pooch.os_cache", lambda name: data / "cache")
    assert parsed_once([data], lambda: [1]) == [1]
