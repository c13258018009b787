"""The set-up's own conda client, on a channel in a folder."""

import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile

import pytest

pytest.importorskip("rattler")


def add_package(folder, build, number):
    """Its one file holds the name of its build. Returns its entry in the channel's index."""
    index = {"name": "tool", "version": "1.2", "build": build, "build_number": number}
    index |= {"depends": [], "subdir": folder.name}
    path = folder / f"tool-1.2-{build}.tar.bz2"
    with tarfile.open(path, "w:bz2") as archive:
        files = {"info/index.json": json.dumps(index), "info/files": "build\n", "build": build}
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return {path.name: {**index, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}}


@pytest.mark.parametrize(
    ("pin", "build"),
    [("tool=1.2", "new_1"), ("tool=1.2=old_0", "old_0"), ("tool=*=*ld_0", "old_0")],
)
def test_each_form_of_pin(project_root, tmp_path, pin, build):
    folder = tmp_path / "channel/noarch"
    folder.mkdir(parents=True)
    packages = add_package(folder, "old_0", 0) | add_package(folder, "new_1", 1)
    (folder / "repodata.json").write_text(json.dumps({"packages": packages}))
    script = project_root / "scripts/setup/conda_create.py"
    subprocess.run(
        [sys.executable, script, tmp_path / "prefix", folder.parent.as_uri(), pin],
        env={**os.environ, "RATTLER_CACHE_DIR": str(tmp_path / "cache")},
        check=True,
        timeout=120,
    )
    assert (tmp_path / "prefix/build").read_text() == build
