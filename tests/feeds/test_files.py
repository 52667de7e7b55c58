import pytest

from serrano_scrapy.errors import SetupError
from serrano_scrapy.feeds.files import JobFile, Shape, earlier_size


@pytest.fixture
def written(tmp_path):
    path, note = tmp_path / "feed", tmp_path / "note"
    path.write_bytes(b"old\n")
    assert earlier_size(path, note) is None
    with JobFile(path, note, 4) as file:
        file.write(b"new\n")
        yield path, note, file


def test_the_jobs_own_part_is_known_at_every_step(written):
    path, note, file = written
    assert note.stat().st_mode & 0o777 == 0o600
    file.expect(Shape.of(path, 4, 8)._replace(limit=13))
    for content in b"old\n", b"old\nnew\n", b"old\nnew\nmo", b"old\nnew\nmore\n":
        path.write_bytes(content)
        assert earlier_size(path, note) == 4


@pytest.mark.parametrize("content", [b"old\nnew\nanother's\n", b"old\nNEW\n", b"OLD\n", b"x"])
def test_a_changed_file_is_not_the_jobs(written, content):
    path, note, _ = written
    path.write_bytes(content)
    with pytest.raises(SetupError, match="has been changed"):
        earlier_size(path, note)


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 2, "shapes": []}'])
def test_an_unreadable_note_is_refused(written, text):
    path, note, _ = written
    note.write_text(text)
    with pytest.raises(SetupError, match="another format"):
        earlier_size(path, note)
