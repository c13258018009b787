"""What the table says about a function, apart from how it is read or written."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Type:
    kind: str  # an ApiKind of shim/api/api.h, without its prefix
    size: int
    name: str = ""  # the enum or struct, for the kinds that have one


@dataclass(frozen=True)
class Member:
    """A parameter at its argument word, or a struct's field at its byte offset."""

    name: str = field(compare=False)
    type: Type
    place: int


@dataclass(frozen=True)
class Function:
    layer: str
    parameters: tuple[Member, ...]
    stack_words: int


@dataclass
class Toolkit:
    version: int = 0  # as CUDA_VERSION gives it
    functions: dict[str, Function] = field(default_factory=dict)
    enums: dict[str, dict[int, str]] = field(default_factory=dict)
    structs: dict[str, list[Member]] = field(default_factory=dict)

    @property
    def major(self) -> int:
        return self.version // 1000
