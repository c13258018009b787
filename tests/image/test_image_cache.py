"""The cache gives back what was put in, or nothing."""

import hashlib
import os
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from image_tools import REFUSED

MIB = 1 << 20
OWN_NAME = f"cudacheck-{os.geteuid()}"


class Cache:
    def __init__(self, tool, root):
        self.tool, self.root = tool, root
        self.variables = {"HOME": root / "home", "TMPDIR": root / "tmp"}
        self.folder = root / "home/.cache/cudacheck"
        (root / "tmp").mkdir()

    def call(self, *words):
        return subprocess.run([self.tool, *words], env=self.variables, capture_output=True)

    def write(self, key, data):
        source = self.root / os.urandom(8).hex()
        source.write_bytes(data)
        assert self.call("write", key, source).returncode == 0
        source.unlink()

    def read(self, key):
        done = self.call("read", key)
        assert done.returncode in (0, REFUSED)
        return None if done.returncode else done.stdout

    def entries(self):
        return sorted(self.root.rglob("*.module"))


@pytest.fixture
def cache(tool, tmp_path):
    return Cache(tool, tmp_path)


@pytest.mark.parametrize("size", [0, 3, 127, 128, 129, 256, 100_000])
def test_digest_is_blake2b(cache, tmp_path, size):
    data = os.urandom(size)
    (tmp_path / "input").write_bytes(data)
    expected = hashlib.blake2b(data, digest_size=32).digest()
    assert cache.call("digest", tmp_path / "input").stdout == expected


def test_entry_is_private_and_comes_back(cache):
    cache.write("key", b"a\0b")
    assert (cache.read("key"), cache.read("other")) == (b"a\0b", None)
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (cache.folder, *cache.entries())]
    assert modes == [0o700, 0o600]


def test_another_build_does_not_share_entries(cache, tmp_path):
    cache.write("key", b"data")
    cache.tool = shutil.copy(cache.tool, tmp_path / "other")
    assert cache.read("key") == b"data"
    cache.tool.write_bytes(cache.tool.read_bytes().replace(b"memory ran out", b"memory ran OUT"))
    assert cache.read("key") is None


@pytest.mark.parametrize(
    ("variable", "value", "folder"),
    [
        ("XDG_CACHE_HOME", "{}/xdg", "xdg/cudacheck"),
        ("XDG_CACHE_HOME", "relative", "home/.cache/cudacheck"),
        ("HOME", "", f"tmp/{OWN_NAME}"),
        ("HOME", "/dev/null", f"tmp/{OWN_NAME}"),
        ("CUDACHECK_CACHE", "{}/not yet/there/", "not yet/there"),
    ],
)
def test_choice_of_folder(cache, tmp_path, variable, value, folder):
    cache.variables[variable] = value.format(tmp_path)
    cache.write("key", b"data")
    assert [each.parent for each in cache.entries()] == [tmp_path / folder]


def test_named_folder_that_is_shared_gets_a_private_one(cache, tmp_path):
    (tmp_path / "tmp").chmod(0o1777)
    cache.variables["CUDACHECK_CACHE"] = tmp_path / "tmp"
    cache.write("key", b"data")
    assert [each.parent for each in cache.entries()] == [tmp_path / "tmp" / OWN_NAME]


@pytest.mark.parametrize("flaw", ["link", "writable", "foreign"])
def test_unsafe_folder_is_passed_over(cache, tmp_path, flaw):
    cache.write("key", b"data")
    if flaw == "link":
        cache.folder.symlink_to(cache.folder.rename(tmp_path / "elsewhere"))
    elif flaw == "writable":
        cache.folder.chmod(0o770)
    elif os.geteuid() == 0:
        os.chown(cache.folder, 1, 1)
    else:
        pytest.skip("only root can give a folder away")
    assert cache.read("key") is None
    cache.write("key", b"new")
    assert cache.read("key") == b"new" and list((tmp_path / "tmp" / OWN_NAME).iterdir())


@pytest.mark.parametrize("flaw", ["cut", "empty", "changed", "swapped", "link", "pipe", "foreign"])
def test_damaged_entry_is_absent_and_is_replaced(cache, tmp_path, flaw):
    cache.write("other", b"else")
    other = cache.entries()[0].rename(tmp_path / "other")
    cache.write("key", b"data")
    (entry,) = cache.entries()
    whole = entry.rename(tmp_path / "whole").read_bytes()
    if flaw == "link":
        entry.symlink_to(tmp_path / "whole")
    elif flaw == "pipe":
        os.mkfifo(entry)
    elif flaw == "foreign":
        if os.geteuid() != 0:
            pytest.skip("only root can give a file away")
        entry.write_bytes(whole)
        os.chown(entry, 1, 1)
    else:
        flaws = {"cut": whole[:-1], "empty": b"", "changed": whole[:-1] + b"!"}
        entry.write_bytes(flaws.get(flaw, other.read_bytes()))
    assert cache.read("key") is None
    cache.write("key", b"new")
    assert (cache.read("key"), (tmp_path / "whole").read_bytes()) == (b"new", whole)


def test_least_recently_used_goes_first(cache):
    cache.variables["CUDACHECK_CACHE_SIZE"] = "1"
    for when, key in enumerate("abc"):
        earlier = set(cache.entries())
        cache.write(key, bytes(300_000))
        os.utime((set(cache.entries()) - earlier).pop(), (when, when))
    assert cache.read("a")
    cache.write("d", bytes(300_000))
    cache.write("too large", bytes(MIB))
    assert [key for key in [*"abcd", "too large"] if cache.read(key)] == ["a", "c", "d"]


def test_only_its_own_leftovers_are_removed(cache):
    cache.variables["CUDACHECK_CACHE_SIZE"] = "1"
    cache.write("key", b"data")
    names = ["notes.module", "0" * 64, f"{'0' * 64}.unfinished-1-1", f"{'0' * 64}.unfinished-2-2"]
    for name in names:
        (cache.folder / name).write_bytes(bytes(2 * MIB))
    for name in names[:3]:
        os.utime(cache.folder / name, (0, 0))
    cache.write("key", b"data")
    assert [(cache.folder / name).exists() for name in names] == [True, True, False, True]


def test_size_of_zero_keeps_nothing(cache, tmp_path):
    cache.variables["CUDACHECK_CACHE_SIZE"] = "0"
    cache.write("key", b"data")
    assert cache.read("key") is None and not (tmp_path / "home").exists()


def test_many_processes_at_once(cache):
    cache.variables["CUDACHECK_CACHE_SIZE"] = "1"

    def rank(number):
        key = str(number % 20)
        cache.write(key, key.encode() * 50_000)
        assert cache.read(key) in (None, key.encode() * 50_000)

    with ThreadPoolExecutor(64) as pool:
        list(pool.map(rank, range(256)))
    assert sorted(cache.folder.iterdir()) == cache.entries()
    assert MIB / 2 < sum(each.stat().st_size for each in cache.entries()) <= MIB
