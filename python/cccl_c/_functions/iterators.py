"""Iterators in LLVM IR, for a run on the CPU with a Python function, which needs no C++ compiler.

Their state is that of the iterators in C++, which `_layouts` writes.
"""

from .._dtypes import DType, field_ranges, fields
from .._layouts import GATHER_MESSAGE, WORD, ArgumentLayout
from . import loops


class _Writer:
    """Each method adds code that moves element `index` to or from the bytes at `value`."""

    def __init__(self, output: bool, message: str) -> None:
        self.output, self.message = output, message
        self.words = 1  # the first holds the index
        self.locals = self.code = ""
        self._names = 0

    def write(self, layout: ArgumentLayout, index: str, value: str) -> None:
        getattr(self, layout.kind)(layout, index, value)

    def name(self) -> str:
        self._names += 1
        return f"t{self._names}"

    def compute(self, instruction: str) -> str:
        name = f"%{self.name()}"
        self.code += f"  {name} = {instruction}\n"
        return name

    def moved(self, pointer: str, offset: object) -> str:
        return self.compute(f"getelementptr i8, ptr {pointer}, i64 {offset}")

    def take_bytes(self, size: int) -> str:
        first = self.words
        self.words += -(-size // WORD)
        return self.moved("%state", first * WORD)

    def take(self, kind: str = "i64") -> str:
        return self.compute(f"load {kind}, ptr {self.take_bytes(WORD)}")

    def local(self, dtype: DType) -> str:
        name = f"%{self.name()}"
        self.locals += loops.local(name, dtype)
        return name

    def leave_unless(self, condition: str, succeeds: bool, first: str = "") -> None:
        label = self.name()
        self.code += f"  br i1 {condition}, label %{label}, label %{label}.else\n{label}.else:\n"
        self.code += f"{first}  ret i1 {str(succeeds).lower()}\n{label}:\n"

    def move(self, size: int, value: str, address: str) -> None:
        self.code += loops.copy(*((address, value) if self.output else (value, address)), size)

    def put(self, kind: str, number: str, value: str) -> None:
        self.code += f"  store {kind} {number}, ptr {value}, align 1\n"

    def element(self, start: str, index: str, stride: object) -> str:
        return self.moved(start, self.compute(f"mul i64 {index}, {stride}"))

    def pointer(self, layout: ArgumentLayout, index: str, value: str) -> None:
        size = layout.dtype.itemsize
        self.move(size, value, self.element(self.take("ptr"), index, size))

    def array(self, layout: ArgumentLayout, index: str, value: str) -> None:
        self.move(layout.dtype.itemsize, value, self.element(self.take("ptr"), index, self.take()))

    def named_fields(self, layout: ArgumentLayout, index: str, value: str) -> None:
        address = self.element(self.take("ptr"), index, self.take())
        for run in field_ranges(layout.dtype):
            self.move(len(run), self.moved(value, run.start), self.moved(address, run.start))

    def axes(self, layout: ArgumentLayout, index: str, value: str) -> None:
        address, count = self.take("ptr"), layout.detail[1]
        for axis in range(1, count + 1):
            length, stride = self.take(), self.take()
            position = self.compute(f"urem i64 {index}, {length}") if axis < count else index
            address = self.element(address, position, stride)
            index = self.compute(f"udiv i64 {index}, {length}")
        self.move(layout.dtype.itemsize, value, address)

    def skip(self, layout: ArgumentLayout, index: str, value: str) -> None:
        self.words += layout.detail
        if not self.output:
            size = layout.dtype.itemsize
            self.code += (
                f"  call void @llvm.memset.p0.i64(ptr {value}, i8 0, i64 {size}, i1 false)\n"
            )

    def counting(self, layout: ArgumentLayout, index: str, value: str) -> None:
        is_float, bits = layout.dtype.kind == "f", 8 * layout.dtype.itemsize
        wide, f = ("double", "f") if is_float else ("i64", "")
        start, step = self.take(wide), self.take(wide)
        index = self.compute(f"sitofp i64 {index} to double") if is_float else index
        number = self.compute(
            f"{f}add {wide} {start}, {self.compute(f'{f}mul {wide} {step}, {index}')}"
        )
        kind = wide if bits == 64 else "float" if is_float else f"i{bits}"
        if kind != wide:
            number = self.compute(f"{'fptrunc' if is_float else 'trunc'} {wide} {number} to {kind}")
        self.put(kind, number, value)

    def index(self, layout: ArgumentLayout, index: str, value: str) -> None:
        self.put("i64", index, value)

    def position(self, layout: ArgumentLayout, index: str, value: str) -> None:
        _, length, inner = (self.take() for _ in range(3))
        row = self.compute(f"udiv i64 {index}, {inner}")
        self.put("i64", self.compute(f"urem i64 {row}, {length}"), value)

    def constant(self, layout: ArgumentLayout, index: str, value: str) -> None:
        self.move(layout.dtype.itemsize, value, self.take_bytes(layout.dtype.itemsize))

    def reverse(self, layout: ArgumentLayout, index: str, value: str) -> None:
        self.write(layout.parts[0], self.compute(f"sub i64 {self.take()}, {index}"), value)

    def zip(self, layout: ArgumentLayout, index: str, value: str) -> None:
        for part, (_, _, offset) in zip(layout.parts, fields(layout.dtype), strict=True):
            self.write(part, index, self.moved(value, offset))

    def field(self, layout: ArgumentLayout, index: str, value: str) -> None:
        record = self.local(layout.parts[0].dtype)
        if not self.output:
            self.write(layout.parts[0], index, record)
        self.move(layout.dtype.itemsize, value, self.moved(record, layout.detail))
        if self.output:
            self.write(layout.parts[0], index, record)

    def gather(self, layout: ArgumentLayout, index: str, value: str) -> None:
        (indices, source), length = layout.parts, self.take()
        stored, kind = self.local(indices.dtype), f"i{8 * indices.dtype.itemsize}"
        self.write(indices, index, stored)
        is_signed = indices.dtype.kind == "i"
        given = position = self.compute(f"load {kind}, ptr {stored}")
        if kind != "i64":
            given = position = self.compute(f"{'s' if is_signed else 'z'}ext {kind} {given} to i64")
        if is_signed:
            shift = self.compute(f"and i64 {self.compute(f'ashr i64 {given}, 63')}, {length}")
            position = self.compute(f"add i64 {given}, {shift}")
        text = f"@{self.message}.{indices.dtype.kind}"
        report = f"  {loops.FAIL}(ptr null, i32 0, ptr {text}, i64 {given}, i64 {length})\n"
        self.leave_unless(self.compute(f"icmp ult i64 {position}, {length}"), False, report)
        self.write(source, position, value)

    def transform(self, layout: ArgumentLayout, index: str, value: str) -> None:
        self.words += 1  # an address, which only C++ needs
        function, operand = layout.detail, self.local(layout.parts[0].dtype)
        state = self.take_bytes(function.state[0]) if function.state else "null"
        self.write(layout.parts[0], index, operand)
        result = self.local(layout.dtype)  # `value` may be misaligned
        arguments = f"ptr {state}, ptr {operand}, ptr null, ptr {result}"
        self.leave_unless(self.compute(f"call i1 @{function.name}({arguments})"), False)
        self.move(layout.dtype.itemsize, value, result)


def dereference(layout: ArgumentLayout, name: str, output: bool) -> tuple[str, int]:
    """A ``cccl_host_loop_t``, and the size of its state."""
    writer = _Writer(output, f"{name}.message")
    writer.write(layout, "%index", "%value")
    call = f"""  %index = add i64 %first, %i
  %offset = mul i64 %i, {layout.dtype.itemsize}
  %value = getelementptr i8, ptr %values, i64 %offset
  %succeeded = call i1 @{name}.one(ptr %state, i64 %index, ptr %value)
"""
    polls = any(function.has_trait("slow") for function in layout.functions())
    messages = "".join(
        loops.string(f"{name}.message.{kind}", GATHER_MESSAGE.format(number, "%lld"))
        for kind, number in (("i", "%lld"), ("u", "%llu"))
    )
    text = f"""{messages}
define internal i1 @{name}.one(ptr %state, i64 %index, ptr %value) alwaysinline {{
{writer.locals}{writer.code}  ret i1 true
}}

define i64 @{name}(ptr noalias %state, ptr %arguments, ptr %strides, i64 %count) {{
entry:
  %first = load i64, ptr %state
  %values = load ptr, ptr %arguments
{loops.counted(call, polls)}}}
"""
    return text, writer.words * WORD


def advance(name: str, callees: dict[int, str]) -> str:
    """A ``cccl_host_function_t``. It also puts the addresses of `callees` into those words."""
    stores = "".join(
        f"  %at{word} = getelementptr ptr, ptr %state, i64 {word}\n"
        f"  store ptr @{callee}, ptr %at{word}\n"
        for word, callee in callees.items()
    )
    return f"""define void @{name}(ptr %state, ptr %count) {{
  %index = load i64, ptr %state
  %more = load i64, ptr %count
  %sum = add i64 %index, %more
  store i64 %sum, ptr %state
{stores}  ret void
}}
"""
