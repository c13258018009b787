"""Turns the examples of docs/findings.md into programs.

An example is a diff. Its lines above a blank one are declarations, the rest are statements, and a
line that starts with `$` is a command."""

import re
import shlex
from dataclasses import dataclass

from e2e_build import ROOT

PAGE = (ROOT / "docs/findings.md").read_text()
SECTIONS = dict(re.findall(r"^### `(.+?)`\n(.*?)(?=^##|\Z)", PAGE, re.M | re.S))

# The simulator plays a kernel by its name.
HEAD = """
#include <cstdio>
#include <cstdlib>
#include <cstring>
#define store sim_store
#define wait_for sim_spin
"""


def block(text, language):
    found = re.search(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)
    return found[1] if found else ""


@dataclass
class Form:
    """An example with its bug, or with its fix."""

    name: str
    code: str
    commands: list[list[str]]

    def words_of(self, tool):
        return next((words for words in self.commands if tool in words), None)

    def namespace(self):
        declarations, _, statements = self.code.rpartition("\n\n")
        return (
            f"namespace {self.name} {{\n{declarations}\nvoid example() {{\n{statements}\n}}\n}}\n"
        )


def form_of(finding_id, sign):
    diff = block(SECTIONS[finding_id], "diff").splitlines()
    lines = [line[1:] for line in diff if line[:1] in ("", " ", sign)]
    return Form(
        name=f"{'bug' if sign == '-' else 'fix'}_{finding_id.replace('-', '_')}",
        code="\n".join(line for line in lines if not line.startswith("$")),
        commands=[shlex.split(line[1:], comments=True) for line in lines if line.startswith("$")],
    )


def source_of(forms):
    """A program that runs the form which its argument names. A fix must leave CUDA no error."""
    calls = "".join(f'if (!strcmp(argv[1], "{f.name}")) {f.name}::example(); else\n' for f in forms)
    main = f"int main(int, char **argv) {{\n{calls}abort();\nreturn cudaGetLastError() != 0;\n}}\n"
    return HEAD + block(PAGE, "cpp") + "".join(form.namespace() for form in forms) + main
