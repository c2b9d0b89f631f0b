"""Whatever state numba's cache is in, a kernel gives its answer."""

import errno
import importlib.util
import sys

import pytest
from numba import config
from numba.core.caching import IndexDataCacheFile

SOURCE = """
from analytics.compiling import cached_njit

@cached_njit(nogil=True)
def times(x):
    return {} * x
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports a kernel anew, as each start of Playlens does."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def imported(factor=2):
        path, source = tmp_path / "made_kernel.py", SOURCE.format(factor)
        if not path.exists() or path.read_text() != source:  # older numba goes by the file's time
            path.write_text(source)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        monkeypatch.setitem(sys.modules, path.stem, module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module.times

    return imported


def zeroed(content):
    """As after a power cut: the right length, with a part that never reached the disk."""
    return content[:400] + bytes(400) + content[800:]


@pytest.mark.parametrize(
    ("files", "damage"),
    [("*.nbi", lambda _: b""), ("*.nbc", lambda content: content[:100]), ("*.nbc", zeroed)],
)
def test_a_damaged_cache_is_made_again(start, tmp_path, files, damage):
    start()(1)
    [path] = tmp_path.rglob(files)
    path.write_bytes(damage(path.read_bytes()))
    for from_cache in (False, True):
        kernel = start()
        assert (kernel(21), bool(kernel.stats.cache_hits)) == (42, from_cache)


def test_a_full_disk_leaves_no_stale_code(start, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    start()(1)
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", full)
        patch.setattr(IndexDataCacheFile, "flush", full)
        assert start(3)(10) == 30
    assert start(3)(10) == 30


def test_with_no_folder_to_write_to(start, tmp_path, monkeypatch):
    monkeypatch.setattr(config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    (tmp_path / "cache").write_text("A file is in the way.")
    assert start()(21) == 42
