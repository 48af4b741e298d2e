import pytest


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """Writes text or bytes to a file, and gives its path."""
    folder = tmp_path_factory.mktemp("files")

    def write(content, name="moves.csv"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write
