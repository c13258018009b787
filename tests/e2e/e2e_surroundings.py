"""What programs/surroundings.c prints and draws."""

from e2e_expect import program_expectation

MARKS = program_expectation("surroundings.c")
FIRST = ("memset-out-of-bounds", *MARKS.sites("first"))
SECOND = ("invalid-free", *MARKS.sites("second"))
BUGS = ["first_bug", "second_bug"]
OUTPUT = "first 1\nsecond 1\nsum 12288\n"
HEADLINE = "cudacheck: error: "


def is_raw(report):
    stacks = [report["stack"], *(place["stack"] for place in report["related"])]
    return bool(report["stack"]) and not any("line" in frame for stack in stacks for frame in stack)
