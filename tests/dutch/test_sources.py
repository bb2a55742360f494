import pytest

from dutch_ellipsis_cfg import DataError, load_treebank


def test_a_missing_or_changed_treebank_is_this_packages_error(no_upstream, tmp_path):
    with pytest.raises(DataError, match=r"Cannot download.*UD_Dutch-Alpino/b323b32.*DIR/ud"):
        load_treebank()
    with pytest.raises(DataError, match="Cannot read"):
        load_treebank(tmp_path)
    (tmp_path / "ud").mkdir()
    (tmp_path / "ud" / "nl_alpino-ud-dev.conllu").write_text("changed")
    with pytest.raises(DataError, match="SHA-256 differs"):
        load_treebank(tmp_path)
