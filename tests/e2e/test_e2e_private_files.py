"""What cudacheck makes for itself is its user's alone, and what another user planted is not used.
tests/image/test_image_cache.py shows that for the cache, test_e2e_children.py for the ledger."""

import os
import shutil
import stat

import pytest
from e2e_build import needs_simulator
from e2e_surroundings import BUGS, FIRST, HEADLINE, OUTPUT, is_raw

NO_UMASK = ["sh", "-c", 'umask 0; exec "$@"', "sh"]
STRANGER = 54321


def mode_of(path):
    return stat.S_IMODE(path.lstat().st_mode)


@pytest.fixture
def shared(tmp_path):
    """A folder like /tmp."""
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared").chmod(0o1777)
    return tmp_path / "shared"


def give_away(*paths):
    try:
        for path in paths:
            os.lchown(path, STRANGER, STRANGER)
    except OSError:
        pytest.skip("only root can give a file away")


@pytest.fixture
def counted(build):
    return build.plain("counted.c", "-lcuda")


def test_nothing_is_open_to_others_under_umask_0(run, counted, shared):
    run = run.using(TMPDIR=shared, XDG_CACHE_HOME=shared / "cache")
    options = {"keep_dump": shared / "kept/dumps", "coverage": "/proc/self/out.info"}
    run.json(*NO_UMASK, counted, "tick", "wait", **options)
    run.json(*NO_UMASK, counted, "fault", "wait", keep_dump=options["keep_dump"])
    made = list(shared.rglob("*"))
    assert {".nvcudmp", ".module", ".info"} <= {path.suffix for path in made}
    assert [path for path in made if mode_of(path) & 0o077] == []


@pytest.mark.parametrize("ending", ["true", "kill -SEGV $PPID"])
def test_folder_of_the_trigger_pipe_is_private_and_is_removed(run, surroundings, shared, ending):
    look = 'stat -c "%a %F" "$TMPDIR"/* >modes'
    run.using(TMPDIR=shared).json(*NO_UMASK, surroundings, look, ending, hang_timeout=100)
    assert (run.folder / "modes").read_text() == "700 directory\n"
    assert list(shared.iterdir()) == []


@needs_simulator
def test_descriptors_do_not_reach_children(run, surroundings):
    checked = run.json(surroundings, "thread", "first_bug", "ls /proc/$$/fd >checked; true")
    run.native(surroundings, "ls /proc/$$/fd >native; true")
    assert checked.blames == [FIRST]
    assert (run.folder / "checked").read_text() == (run.folder / "native").read_text()


@pytest.fixture(params=["file", "link", "dangling_link"])
def planted(request, shared, tmp_path):
    """A stranger's entry. Nothing may be written to it, or to where it leads."""
    path = shared / "planted"
    target = path if request.param == "file" else tmp_path / "target"
    if request.param != "dangling_link":
        target.touch()
    if target != path:
        path.symlink_to(target)
    give_away(path)
    yield path
    assert not target.exists() if request.param == "dangling_link" else not target.read_bytes()


def test_planted_log(run, surroundings, command, planted):
    checked = run.native(
        command, f"--log={planted}", "sh", "-c", '"$@"; true', "sh", surroundings, *BUGS
    )
    assert (checked.status, checked.stdout, checked.stderr.count(HEADLINE)) == (0, OUTPUT, 2)
    assert "Permission denied" in checked.stderr and "in the whole run" in checked.stderr


def test_planted_file_for_rules(run, surroundings, planted):
    checked = run.text(surroundings, *BUGS, generate_suppressions=planted)
    assert "cannot write suppressions" in checked.stderr and checked.stderr.count(HEADLINE) == 2


def test_planted_file_for_coverage(run, counted, planted, tmp_path):
    checked = run.text(counted, "tick", coverage=planted, cache=tmp_path / "cache")
    (rescued,) = planted.parent.glob("planted.*.info")
    assert str(rescued) in checked.stderr and "kernel.src" in rescued.read_text()


def test_own_link_and_a_colleagues_log_are_written(run, surroundings, shared, tmp_path):
    (tmp_path / "team.log").touch()
    give_away(tmp_path / "team.log")
    (shared / "log").symlink_to(tmp_path / "team.log")
    for log in shared / "log", tmp_path / "team.log":
        assert run.text(surroundings, *BUGS, log=log).outcome == (0, OUTPUT, "")
    assert (tmp_path / "team.log").read_text().count(HEADLINE) == 4


@pytest.mark.parametrize(
    ("home", "helper"), [(".", "cudacheck"), ("mine", "bin/cudacheck")], ids=["beside", "in_bin"]
)
@pytest.mark.parametrize("is_the_librarys_owner", [False, True])
def test_planted_helper(run, surroundings, shared, home, helper, is_the_librarys_owner):
    for folder in home, os.path.dirname(helper):
        (shared / folder).mkdir(exist_ok=True)
    run.library = shared / shutil.copy(run.library, shared / home)
    (shared / helper).write_text("#!/bin/sh\ntouch started\n")
    (shared / helper).chmod(0o755)
    give_away(shared / helper.partition("/")[0], *[run.library][:is_the_librarys_owner])
    (report,) = run.json(surroundings, "first_bug").reports
    assert is_raw(report) and (run.folder / "started").exists() == is_the_librarys_owner


def test_planted_library(run, command, library, shared):
    if (command.parent / "bundled").exists() or (library.parent / "cudacheck").is_dir():
        pytest.skip("this command cannot run apart from its libraries")
    copy = shutil.copy(command, shared)
    shutil.copy(library, shared)
    assert run.native(copy, "true").status == 0
    give_away(shared / library.name)
    refused = run.native(copy, "true")
    assert refused.status == 2 and "cannot find" in refused.stderr
