"""The swap of rewritten code for a program's own, and what the summary says of it."""

import json

import pytest
from e2e_build import ARCHITECTURE, PROGRAMS, needs_gpu, needs_simulator

KERNEL = "sim_store_mark"
NO_PTX = "it has no PTX"
IMAGE_FLAGS = {
    "ptx": ["-arch=compute_75", "-ptx"],
    "fatbin": ["-arch=compute_75", "-fatbin"],
    "sm_90": ["-arch=sm_90", "-fatbin"],
    "cubin": [ARCHITECTURE, "-cubin", "-lineinfo"],
    "closed": [ARCHITECTURE, "-cubin"],
}


@pytest.fixture
def run(run, tmp_path):
    return run.using(CUDACHECK_CACHE=tmp_path / "cache")


@pytest.fixture
def image(build):
    return lambda kind: build.make(kind, "nvcc", *IMAGE_FLAGS[kind], PROGRAMS / "loads_kernel.cu")


@pytest.fixture
def loads(build, toolkit):
    folders = [f"-L{folder}" for folder in toolkit.link_folders]
    return build.cases("loads.c", *folders, "-lcuda", cudart="none")


@pytest.fixture
def with_lines(build):
    return build.cases("rewritten.cu")


@pytest.fixture
def closed(build):
    """The same program, with neither PTX nor line information."""
    flags = [ARCHITECTURE.replace("-arch=sm_90", "-gencode=arch=compute_90,code=sm_90"), "-c"]
    code = build.make("closed.o", "nvcc", *flags, PROGRAMS / "rewritten.cu")
    return build.link("closed", build.compile("case.c"), code)


def handwritten(folder, body="", heading="", target="sm_75", version="7.0"):
    path = folder / "mark.ptx"
    path.write_text(
        f".version {version}\n.target {target}\n.address_size 64\n"
        f".visible .entry {KERNEL}(.param .u64 p, .param .u64 offset)\n{heading}\n{{\n"
        ".reg .b64 a, b;\n.reg .b16 one;\nld.param.u64 a, [p];\nld.param.u64 b, [offset];\n"
        f"add.u64 a, a, b;\nmov.b16 one, 1;\n{body}\nst.u8 [a], one;\nret;\n}}\n"
    )
    return path


def counts(result):
    kernels = result.summary["kernels"]
    return kernels["checked"], kernels["launched"]


def check_as_native(run, *command, checked=1, **options):
    native = run.native(*command)
    result = run.json(*command, mode="deep", summary=1, **options)
    assert native.status == 0
    assert (result.status, result.stdout, result.reports) == (0, native.stdout, [])
    assert counts(result) == (checked, checked)
    assert result.summary["kernels"]["unchecked"] == []
    return result


def check_runs_as_it_was(run, *command, because):
    result = run.json(*command, mode="deep")
    assert result.outcome == (0, "0 1\ndone\n", "original\n")
    assert result.reports == []
    assert counts(result) == (0, 1)
    (group,) = result.summary["kernels"]["unchecked"]
    assert (group["count"], group["names"]) == (1, [KERNEL])
    assert because in group["reason"]


@pytest.mark.parametrize(
    ("case", "kind"),
    [
        ("module_data", "ptx"),
        ("module_data", "cubin"),
        ("module_fat_binary", "fatbin"),
        ("module_file", "ptx"),
        ("module_options", "ptx"),
        ("library_file", "cubin"),
        ("library_before_context", "fatbin"),
        ("linked", "ptx"),
        ("during_capture", "ptx"),
    ],
)
def test_each_way_of_loading_gives_rewritten_code(run, loads, image, case, kind):
    result = check_as_native(run, loads, case, image(kind))
    assert set(result.stderr.split()) == {"rewritten"}


def test_other_modes_leave_code_alone_and_count_no_kernels(run, loads, image):
    result = run.json(loads, "module_data", image("ptx"), summary=1)
    assert result.stderr == "original\n"
    assert "kernels" not in result.summary


def test_deep_checks_in_another_mode_draw_a_notice(run, loads, image):
    result = run.text(loads, "module_data", image("ptx"), deep_checks="races")
    assert result.status == 0
    assert result.stderr.count("DEEP_CHECKS does nothing without MODE=deep") == 1


def test_a_relative_cache_starts_in_the_first_folder(run, loads, image):
    (run.folder / "inner").mkdir()
    command = ["sh", "-c", 'cd inner && "$@"', "sh", loads, "module_data", image("ptx")]
    assert run.text(*command, mode="deep", cache="kept").status == 0
    assert list((run.folder / "kept").iterdir())
    assert not list((run.folder / "inner").iterdir())


def test_the_jit_gets_the_programs_options_and_line_information(run, loads, image):
    result = run.simulating(show_jit=1).text(loads, "module_options", image("ptx"), mode="deep")
    assert result.stdout.splitlines()[1] == "jit 7=1 13=1 34=8"


def test_code_with_no_ptx_runs_as_it_was(run, loads, image):
    check_runs_as_it_was(run, loads, "module_data", image("closed"), because=NO_PTX)


@pytest.mark.parametrize("case", ["module_data", "library_before_context"])
def test_code_that_the_driver_refuses_runs_as_it_was(run, loads, image, case):
    refusing = run.simulating(refuse_ptx=".maxnreg")
    because = "the driver refused its rewritten code, with error 218"
    check_runs_as_it_was(refusing, loads, case, image("ptx"), because=because)


@needs_simulator
def test_a_table_of_host_functions_keeps_its_code(run, loads, image):
    check_runs_as_it_was(run, loads, "library_with_host_table", image("ptx"), because="table")


def test_an_old_gpu_runs_code_as_it_was(run, loads, image):
    old = run.simulating(last_gpu=61)
    check_runs_as_it_was(old, loads, "module_data", image("ptx"), because="older than sm_70")


def test_a_library_must_suit_each_kind_of_gpu(run, loads, image):
    mixed = run.on_two_gpus(last_gpu=80)
    check_as_native(mixed, loads, "library_file", image("fatbin"))
    check_as_native(mixed, loads, "module_data", image("sm_90"))
    check_runs_as_it_was(mixed, loads, "library_file", image("sm_90"), because="each kind")


def test_an_old_target_is_raised_unseen(run, loads, tmp_path):
    old = handwritten(tmp_path, heading=".maxnreg 66", target="sm_52", version="6.0")
    assert "attribute 5: 52\n" in check_as_native(run, loads, "attributes", old).stdout


def test_an_old_target_that_may_need_lockstep_is_not(run, loads, tmp_path):
    old = handwritten(tmp_path, body="st.volatile.u8 [a], one;", target="sm_52")
    check_runs_as_it_was(run, loads, "module_data", old, because="-arch=sm_70")


def test_what_fails_natively_fails_the_same_way(run, loads, tmp_path):
    wrong = handwritten(tmp_path, body="no_such_instruction a;")
    refusing = run.using(SIM_REFUSE_PTX="no_such_instruction")
    native = refusing.native(loads, "statuses", wrong)
    assert native.stdout.count("code 218") == 2
    assert refusing.json(loads, "statuses", wrong, mode="deep").stdout == native.stdout


@needs_simulator
def test_a_load_that_is_tried_again_gives_rewritten_code(run, loads, image):
    result = check_as_native(run, loads, "when_memory_is_short", image("ptx"))
    assert result.stderr == "rewritten\n"


def test_a_checked_namesake_does_not_excuse_an_unchecked_kernel(run, loads, image):
    files = f"{image('ptx')},{image('closed')}"
    (report,) = run.json(loads, "freed_for_namesake", files, mode="deep", redzones=0).reports
    assert (report["id"], report["severity"]) == ("freed-argument", "warning")


def test_a_handle_does_not_pass_its_fate_on(run, loads, image):
    files = ",".join(str(image(kind)) for kind in ["ptx", "closed", "ptx"])
    result = run.json(loads, "in_turn", files, mode="deep")
    assert result.stderr.split() == ["rewritten", "original", "rewritten"]
    assert counts(result) == (1, 2)


@needs_simulator
@pytest.mark.parametrize(
    ("script", "because"),
    [
        (None, "neither beside"),
        ("read request; kill -KILL $$", "crashed"),
        ("read request; echo 0 0 0; cat >/dev/null", "another version"),
    ],
)
def test_a_broken_helper_leaves_code_as_it_was(run_with_helper, loads, image, script, because):
    command = [loads, "module_data", image("ptx")]
    check_runs_as_it_was(run_with_helper(script), *command, because=because)


@needs_simulator
def test_the_module_after_a_crash_is_rewritten(run_with_helper, command, loads, image):
    run = run_with_helper(f"mkdir crashed && exit 1; exec '{command}' helper")
    result = run.json(loads, "in_turn", f"{image('ptx')},{image('ptx')}", mode="deep")
    assert result.stderr.split() == ["original", "rewritten"]


def test_occupancy_and_results_are_the_native_ones(run, with_lines):
    check_as_native(run, with_lines, "occupancy", checked=4)


@needs_gpu
def test_debug_code_gives_the_same_results(run, build):
    check_as_native(run, build.cases("rewritten.cu", compile_flags=["-G"]), "occupancy", checked=4)


def test_separately_compiled_code_is_rewritten(run, build):
    program = build.cases("rewritten.cu", compile_flags=["-rdc=true"])
    check_as_native(run, program, "occupancy", checked=4)


@needs_gpu
def test_a_failed_assert_keeps_its_device_line(run, with_lines):
    result = run.json(with_lines, "fails_assert", mode="deep", dump="on")
    assert counts(result) == (1, 1)
    assert result.reports[0]["device"]["stack"][0]["line"] == 24


def test_a_managed_variable_is_still_shared_with_the_host(run, build):
    check_as_native(run, build.cases("managed_variable.cu"), "shared_with_host")


def test_recursion_keeps_its_stack_and_the_summary_names_the_missing_check(run, build):
    program = build.cases("recursion.cu")
    result = run.json(program, "deep_stack", mode="deep")
    assert (result.outcome, result.reports) == (run.native(program, "deep_stack").outcome, [])
    assert counts(result) == (1, 2)
    assert "(recurses), because it has a function that may recurse" in result.summary["message"]
    everything = run.json(program, "deep_stack", mode="deep", deep_checks="all")
    assert (everything.outcome, everything.reports) == (result.outcome, [])


def test_an_old_driver_still_learns_a_kernels_parameters(run_on_old_driver, with_lines, tmp_path):
    options = {"mode": "deep", "cache": tmp_path / "cache"}
    result = run_on_old_driver.json(with_lines, "freed_argument", **options)
    assert counts(result) == (1, 1)
    fast = run_on_old_driver.json(with_lines, "freed_argument")
    assert result.blames[0] == fast.blames[0]


def test_a_run_whose_kernels_were_all_checked_is_silent(run, with_lines):
    assert run.text(with_lines, "four_kernels", mode="deep").outcome == (0, "done\n", "")
    wanted = run.text(with_lines, "four_kernels", mode="deep", summary=1)
    assert wanted.stderr.endswith("; 4 of 4 launched kernels checked\n")


def test_unchecked_kernels_are_named_though_no_summary_was_asked_for(run, closed):
    result = run.text(closed, "four_kernels", mode="deep", exit_code=3)
    assert result.status == 0
    (line,) = result.stderr.splitlines()
    assert (
        "summary: no errors; 0 of 4 launched kernels checked; 4 not checked "
        f"(first, second, inner::third, ...), each because {NO_PTX}"
    ) in line


def test_coverage_says_what_it_did_not_measure(run, closed):
    result = run.text(closed, "four_kernels", coverage="kernels.info")
    assert "0 of 4 launched kernels measured for coverage" in result.stderr


def test_the_kernels_of_a_graph_count_once_it_is_launched(run, with_lines, closed):
    check_as_native(run, with_lines, "graph", checked=2)
    assert counts(run.json(closed, "graph", mode="deep")) == (0, 2)
    assert run.json(closed, "graph", "fixed", mode="deep").records == []


def test_a_child_of_fork_does_not_repeat_its_parents_kernels(run, closed):
    assert counts(run.json(closed, "forks", mode="deep")) == (0, 1)


def test_the_command_and_merged_logs_add_up_processes(run, command, with_lines, closed):
    script = f"'{closed}' graph; '{with_lines}' four_kernels; '{closed}' forks"
    flags = ["--mode=deep", "--format=json", "--log=all.json"]
    assert run.native(command, *flags, "sh", "-c", script).status == 0
    whole = json.loads((run.folder / "all.json").read_text().splitlines()[-1])
    merged = run.native(command, "report", "--format=json", "all.json").stdout.splitlines()[-1]
    assert "findings" in whole
    for summary in whole, json.loads(merged):
        assert "4 of 7 launched kernels checked; 3 not checked (" in summary["message"]
        (group,) = summary["kernels"]["unchecked"]
        assert sorted(group["names"]) == ["first", "second"]


def test_the_command_tells_of_a_child_whose_output_was_dropped(run, command, closed):
    script = f"'{closed}' four_kernels 2>/dev/null; true"
    result = run.native(command, "--mode=deep", "--no-summary", "sh", "-c", script)
    assert "0 of 4 launched kernels checked" in result.stderr
