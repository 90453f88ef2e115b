"""The result of `cost`. docs/reference/cli.md and memory.md explain the fields."""

from dataclasses import dataclass
from typing import Literal

from .._errors import UsageError
from .record import (UNPRICED, Bound, Charge, Cost, CostSource, Named, Position, Record, Saveable,
                     StackDoubt)


@dataclass(repr=False)
class _Sum(Record):
    """The figures leave out the instructions without a price, which `unknown` counts."""

    insns: int
    bytes: int
    latency: float
    throughput: float
    source: CostSource
    unknown: int


@dataclass(repr=False)
class _Part(Record):
    """Names the function, so that one table can hold the parts of many."""

    module: str
    target: str
    function: str


@dataclass(repr=False)
class Step(Record):
    """An instruction on a loop's chain."""

    index: int
    name: str | None
    text: str


@dataclass(repr=False)
class _InBlock(_Part):
    block: str


@dataclass(repr=False)
class Instruction(Position, Cost, Step, _InBlock):
    divergent: bool
    rule: str | None
    folded_into: int | None
    """The `index` of the instruction that pays for this one."""
    rows: list[Charge]


@dataclass(repr=False)
class Block(Cost, Named, _Part):
    loop: str | None
    instructions: list[Instruction]


@dataclass(repr=False)
class Habit(Named):
    occasions: float
    insns: float
    bytes: float
    percent_of_bytes: float


@dataclass(repr=False)
class Overhead(Cost, Named, _Part):
    habits: list[Habit]


@dataclass(repr=False)
class InnerLoop(Record):
    header: str
    cycles: float
    """Of one iteration of the loop around it."""


@dataclass(repr=False)
class Loop(_Part):
    header: str
    cycles_per_iteration: float
    cycles_per_element: float | None
    elements_per_iteration: int | None
    bound: Literal["issue", "port", "chain", "schedule"]
    port: str | None
    bound_in: str | None
    """The inner loop that the bounds, the ports and the chain describe, if it is one's."""
    entered_percent: float | None
    unknown: int
    """Instructions without a price, which the figures leave out."""
    depth: int
    has_calls: bool
    stall_cycles: float | None
    trips: float | None
    trips_from: str | None
    remainder_of: str | None
    marks: list[str]
    file: str | None
    line: int | None
    own_cycles: float | None
    inner_loops: list[InnerLoop]
    bounds_issue: float | None
    bounds_port: float | None
    bounds_chain: float | None
    port_pressure: dict[str, float]
    chain: list[Step]

    def __post_init__(self) -> None:
        self.unknown = self.unknown or 0  # the JSON has it only where the function has any


@dataclass(repr=False)
class _InModule(Record):
    module: str
    target: str


@dataclass(repr=False)
class Line(Cost, Position, _InModule):
    """`inlined_` is the code of other lines that was inlined into this one."""

    inlined_insns: int | None
    inlined_bytes: int | None
    inlined_latency: float | None
    inlined_throughput: float | None
    inlined_source: CostSource | None
    text: str | None
    digest: str | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.inlined_source in UNPRICED:
            self.inlined_insns = self.inlined_bytes = None
            self.inlined_latency = self.inlined_throughput = None


@dataclass(repr=False)
class _File(Record):
    file: str


@dataclass(repr=False)
class SourceFile(Cost, _File):
    pass


@dataclass(repr=False)
class _Callees(StackDoubt):
    stack_with_callees: int | None
    exact_stack_with_callees: int | None
    deepest_callee: str | None
    interrupt_entry: int | None
    dropped: bool


@dataclass(repr=False)
class _Times(Position):
    demangled: str | None
    cycles_per_call: float | None
    own_cycles_per_call: float | None
    only_ranks: bool
    cycles_per_element: float | None
    hot_loop: str | None
    assumes: list[str]
    stack: int


@dataclass(repr=False)
class Function(Bound, _Callees, _Times, _Sum, _InModule, Named):
    exact_bytes: int | None
    exact_stack: int | None
    wave_lanes: int | None
    misfit: bool
    mergeable: bool
    fingerprint: str | None
    loops: list[Loop]
    overheads: list[Overhead]
    blocks: list[Block]
    lines: list[Line]

    @property
    def instructions(self) -> list[Instruction]:
        if not self.blocks:
            raise UsageError("only cost(..., listing=True) lists instructions")
        return [instruction for block in self.blocks for instruction in block.instructions]

    def _name_parts(self, module: str) -> None:
        self.module = module
        instructions = self.instructions if self.blocks else []
        parts: list[_Part] = [*self.loops, *self.overheads, *self.blocks, *instructions]
        for part in parts:
            part.module, part.target, part.function = module, self.target, self.name
        for block in self.blocks:
            for instruction in block.instructions:
                instruction.block = block.name
        for line in self.lines:
            line.module, line.target = module, self.target
        placed: list[Loop | Position] = [*self.loops, *instructions, *self.lines]
        for position in placed:
            if position.line is not None and position.file is None:
                position.file = self.file


@dataclass(repr=False)
class UnknownOperation(Record):
    operation: str
    count: int


@dataclass(repr=False)
class _Choice(_File):
    target: str
    target_reason: str


@dataclass(repr=False)
class Module(_Sum, _Choice):
    """One file, on one target."""

    rodata_bytes: int | None
    data_bytes: int | None
    bss_bytes: int | None
    unknown_operations: list[UnknownOperation]
    warnings: list[str]
    made_with: dict[str, str]
    awaits_lto: bool
    assumed_elements: int | None
    assembly_fingerprint: str | None
    assembly_insns: int | None
    assembly_bytes: int | None
    outlined_insns: int | None
    outlined_bytes: int | None
    exact_bytes: int | None
    exact_bytes_outside: int | None
    exact_rodata_bytes: int | None
    exact_data_bytes: int | None
    exact_bss_bytes: int | None
    exact_error: str | None
    digest: str | None
    functions: list[Function]
    files: list[SourceFile]
    lines: list[Line]

    def __post_init__(self) -> None:
        for function in self.functions:
            function._name_parts(self.file)
        for line in self.lines:
            line.module, line.target = self.file, self.target


@dataclass(repr=False)
class Frame(Named):
    stack: int
    indirect: bool
    leaves_by_tail_call: bool


@dataclass(repr=False)
class Entry(_Callees, _File, Named):
    chain: list[Frame]


@dataclass(repr=False)
class Symbol(_File, Named):
    section: str
    bytes: int


@dataclass(repr=False)
class _Footprint(Record):
    target: str
    flash_bytes: int
    ram_bytes: int
    stack: int


@dataclass(repr=False)
class Image(StackDoubt, _Footprint):
    """All the modules of one target, as a linker would see them."""

    code_bytes: int
    rodata_bytes: int
    data_bytes: int
    bss_bytes: int
    dropped_flash_bytes: int | None
    dropped_ram_bytes: int | None
    exact_flash_bytes: int | None
    exact_ram_bytes: int | None
    exact_stack: int | None
    unsized: list[str]
    entries: list[Entry]
    largest_objects: list[Symbol]
    dropped: list[Symbol]


@dataclass(repr=False)
class Failure(_File):
    message: str


@dataclass(repr=False)
class CostReport(Saveable):
    """Its properties are tables over all modules."""

    modules: list[Module]
    images: list[Image]
    errors: list[Failure]

    @property
    def functions(self) -> list[Function]:
        return [function for module in self.modules for function in module.functions]

    @property
    def loops(self) -> list[Loop]:
        return [loop for function in self.functions for loop in function.loops]

    @property
    def instructions(self) -> list[Instruction]:
        return [instruction for function in self.functions for instruction in function.instructions]

    @property
    def lines(self) -> list[Line]:
        if any(module.functions and not module.files for module in self.modules):
            raise UsageError('only cost(..., by="line") lists lines')
        return [line for module in self.modules for line in module.lines]

    def function(self, name: str, target: str | None = None) -> Function:
        """The one function of this symbol or demangled name."""
        found = [function for function in self.functions
                 if name in (function.name, function.demangled)
                 and target in (None, function.target)]
        if len(found) == 1:
            return found[0]
        places = ", ".join(f"in {function.module} on {function.target}" for function in found)
        raise KeyError(f"{name} is {places or 'not in the report'}")
