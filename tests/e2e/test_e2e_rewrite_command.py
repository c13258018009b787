"""`cudacheck rewrite`."""

import re

import pytest
from e2e_build import PROGRAMS, run_tool

HEADING = ".version 8.0\n.target sm_90a\n.address_size 64\n"


@pytest.fixture
def rewrite(run_anywhere, command, tmp_path):
    run = run_anywhere.using(CUDACHECK_CACHE=tmp_path / "cache")
    return lambda *arguments: run.native(command, "rewrite", *arguments)


@pytest.fixture
def fatbin(build):
    return build.make("mark", "nvcc", "-arch=compute_75", "-fatbin", PROGRAMS / "loads_kernel.cu")


def test_it_prints_ptx_that_assembles(rewrite, fatbin, tmp_path):
    result = rewrite(fatbin, "--deep-checks", "all", "--coverage")
    assert (result.status, result.stderr) == (0, "")
    (tmp_path / "out.ptx").write_text(result.stdout)
    run_tool("ptxas", "-arch=sm_90", tmp_path / "out.ptx", "-o", tmp_path / "out.cubin")
    again = rewrite("out.ptx")
    assert (again.status, again.stdout) == (1, "")
    assert "rewritten already" in again.stderr


@pytest.mark.parametrize(
    ("gpu", "native", "cap"),
    [
        ("sm_90", 10, 32),
        ("sm_90", 33, 40),
        ("sm_90", 64, 64),
        ("sm_90", 81, 96),
        ("sm_90", 130, 168),
        ("sm_90", 169, 255),
        ("8.6", 10, 40),
        ("SM75", 10, 64),
    ],
)
def test_registers_go_up_to_the_top_of_their_tier(rewrite, fatbin, gpu, native, cap):
    result = rewrite(fatbin, f"--gpu={gpu}", f"--registers={native}")
    assert re.findall(r"\.maxnreg (\d+)", result.stdout) == [str(cap)]


def test_it_prints_other_sections(rewrite, fatbin):
    assert rewrite(fatbin, "--section=kernels").stdout == "sim_store_mark 0\n"
    assert "== target ==\n75\n" in rewrite(fatbin, "--section=all").stdout


def test_nothing_left_out_is_no_error(rewrite, fatbin):
    result = rewrite(fatbin, "--deep-checks=all", "--section=left_out")
    assert (result.status, result.stdout, result.stderr) == (0, "", "")


def test_results_are_cached_by_content_and_wishes(rewrite, fatbin, tmp_path):
    results = [rewrite(fatbin, f"--registers={count}").stdout for count in (40, 64, 40)]
    assert results[0] == results[2] != results[1]
    assert len(list((tmp_path / "cache").glob("*.module"))) == 2


@pytest.mark.parametrize(
    ("text", "because"),
    [
        (HEADING + ".entry k() .maxnreg 64 { setmaxnreg.dec.sync.aligned.u32 40; }", "setmaxnreg"),
        (HEADING + ".entry k() { .reg .b64 %rd; ld.global.u64 %rd; }", "lacks an operand"),
        (HEADING + ".entry k() { .reg .f32 %f; mul %f, %f, %f; }", "lacks an operand or type"),
        (HEADING + ".global .u32 only;", "no kernel"),
        ("not PTX", "line 1"),
    ],
)
def test_it_says_why_not(rewrite, tmp_path, text, because):
    (tmp_path / "in.ptx").write_text(text)
    for result in rewrite("in.ptx"), rewrite("in.ptx"):
        assert (result.status, result.stdout) == (1, "")
        assert result.stderr.startswith("cudacheck: in.ptx would run as it is, because ")
        assert because in result.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--gpu=hopper"], "--gpu takes an architecture"),
        (["--registers=256"], "from 1 to 255"),
        (["--deep-checks=race"], "races"),
        (["--coverage=out.info"], "takes no value"),
        (["--sections=all"], "did you mean --section?"),
        (["--section=kernel"], "only target, kernels"),
        (["another"], "needs one file"),
    ],
)
def test_wrong_arguments_are_named(rewrite, fatbin, arguments, complaint):
    result = rewrite(fatbin, *arguments)
    assert (result.status, result.stdout) == (2, "")
    assert complaint in result.stderr


def test_a_wrong_file_is_named(rewrite, command):
    assert "cannot read absent: No such file" in rewrite("absent").stderr
    assert "cannot read .: Is a directory" in rewrite(".").stderr
    assert "is a host binary" in rewrite(command).stderr
