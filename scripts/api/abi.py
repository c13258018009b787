"""Where the System V x86-64 convention puts each argument."""

from api.model import Member, Type

REGISTERS = 6
FLOAT_REGISTERS = 2  # as many as shim/intercept/x86_64_entry.S saves
FIRST_STACK_WORD = REGISTERS + FLOAT_REGISTERS


def place_arguments(parameters: list[tuple[str, Type]]) -> tuple[tuple[Member, ...], int]:
    """Returns the parameters with their words, and how many words go on the stack."""
    registers = floats = stack = 0
    placed = []
    for name, type_ in parameters:
        words = (type_.size + 7) // 8
        if type_.kind == "FLOAT":
            if floats == FLOAT_REGISTERS:
                raise ValueError(f"parameter {name} needs a third floating-point register")
            word, floats = REGISTERS + floats, floats + 1
        elif words <= 2 and registers + words <= REGISTERS:
            word, registers = registers, registers + words
        else:
            word, stack = FIRST_STACK_WORD + stack, stack + words
        placed.append(Member(name, type_, word))
    return tuple(placed), stack
