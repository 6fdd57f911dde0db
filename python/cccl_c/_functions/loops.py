"""LLVM IR for the entry points that the library calls, around functions of one element.

Such a function takes pointers to its state, two operands and its result, and gives an `i1`. That
is false once it has told the library of a failure. It reads its operands before it writes.
"""

from .._cpp import DeviceFunction
from .._dtypes import DType, alignment

FAIL = "call void (ptr, i32, ptr, ...) @cccl_fail_operator"
DECLARATIONS = """
declare void @cccl_fail_operator(ptr, i32, ptr, ...)
declare i32 @cccl_operator_should_stop()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
"""
_CALLS_PER_POLL = 16


def string(name: str, text: str) -> str:
    data = text.encode(errors="replace") + b"\0"
    escaped = "".join(f"\\{byte:02X}" for byte in data)
    return f'@{name} = private constant [{len(data)} x i8] c"{escaped}"\n'


def copy(to: str, source: str, size: int) -> str:
    return f"  call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {source}, i64 {size}, i1 false)\n"


def local(name: str, dtype: DType) -> str:
    return f"  {name} = alloca [{dtype.itemsize} x i8], align {max(alignment(dtype), 8)}\n"


def element_function(name: str, body: str) -> str:
    return (
        f"define internal i1 @{name}(ptr %state, ptr %first, ptr %second, ptr %result) "
        f"alwaysinline {{\n{body}}}\n"
    )


def counted(call: str, polls: bool, after: str = "", end: str = "") -> str:
    """Blocks that follow `entry`. `call` sets %succeeded for each %i below %count, from 1 up."""
    poll = "  br label %tail\n"
    if polls:
        poll = f"""  %phase = urem i64 %i, {_CALLS_PER_POLL}
  %is_due = icmp eq i64 %phase, {_CALLS_PER_POLL - 1}
  br i1 %is_due, label %ask, label %tail
ask:
  %answer = call i32 @cccl_operator_should_stop()
  %goes_on = icmp eq i32 %answer, 0
  br i1 %goes_on, label %tail, label %stop
"""
    return f"""  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %tail]
{call}  br i1 %succeeded, label %finished, label %stop
finished:
{after}{poll}tail:
  %next = add nuw i64 %i, 1
  %is_last = icmp eq i64 %next, %count
  br i1 %is_last, label %done, label %loop
done:
{end}  ret i64 %count
stop:
  ret i64 %i
"""


def plain(name: str, callee: str, has_state: bool, operands: int) -> str:
    """A ``cccl_host_function_t``."""
    pointers = ["%state" if has_state else None, "%first", "%second" if operands > 1 else None]
    parameters = ", ".join(f"ptr {each}" for each in (*pointers, "%result") if each)
    arguments = ", ".join(f"ptr {each or 'null'}" for each in (*pointers, "%result"))
    return (
        f"define void @{name}({parameters}) {{\n  call i1 @{callee}({arguments})\n  ret void\n}}\n"
    )


def _strided(
    name: str, callee: str, polls: bool, total: DType | None = None, keeps: bool = False
) -> str:
    """With a `total`, each result is the next first operand, and only with `keeps` is it stored."""
    call = "".join(
        f"  %offset{k} = mul i64 %i, %stride{k}\n"
        f"  %at{k} = getelementptr i8, ptr %start{k}, i64 %offset{k}\n"
        for k in range(3)
    )
    first, result = ("%at0", "%at2") if total is None else ("%total", "%total")
    call += f"  %succeeded = call i1 @{callee}(ptr %state, ptr {first}, ptr %at1, ptr {result})\n"
    begin = after = end = ""
    if total is not None:
        begin = local("%total", total) + copy("%total", "%start0", total.itemsize)
        after = copy("%at2", "%total", total.itemsize) if keeps else ""
        end = "" if keeps else copy("%start2", "%total", total.itemsize)
    return (
        f"define internal i64 @{name}(ptr noalias %state, ptr %start0, ptr %start1, ptr %start2, "
        "i64 %stride0, i64 %stride1, i64 %stride2, i64 %count) alwaysinline {\n"
        f"entry:\n{begin}{counted(call, polls, after, end)}}}\n"
    )


class _Cases:
    """Calls of the strided loops. A known stride or address lets LLVM use registers or vectors."""

    def __init__(self) -> None:
        self.text, self._count = "", 0

    def add(
        self, loop: str, starts: list[str], strides: list[object], *tests: str, first: str = ""
    ) -> None:
        label = f"case{self._count}"
        self._count += 1
        for index, test in enumerate(tests):
            self.text += f"  %{label}.is{index} = icmp eq {test}\n"
            self.text += (
                f"  br i1 %{label}.is{index}, label %{label}.{index}, label %{label}.else\n"
            )
            self.text += f"{label}.{index}:\n"
        arguments = [f"ptr {each}" for each in starts] + [f"i64 {each}" for each in strides]
        passed = ", ".join(["ptr %state", *arguments, "i64 %count"])
        self.text += f"{first}  %{label} = call i64 @{loop}({passed})\n"
        self.text += f"  ret i64 %{label}\n" + f"{label}.else:\n" * bool(tests)


def loop(
    name: str,
    function: DeviceFunction,
    operands: tuple[DType, ...],
    result: DType | None,
    folds: bool,
) -> str:
    """A ``cccl_host_loop_t``. Without a `result`, the function changes its operand."""
    callee, polls = function.name, function.has_trait("slow")
    dtypes = [operands[0], operands[1] if len(operands) > 1 else None, result]
    starts = [f"%start{k}" if dtype is not None else "null" for k, dtype in enumerate(dtypes)]
    strides: list[object] = [
        f"%stride{k}" if each is not None else 0 for k, each in enumerate(dtypes)
    ]
    sizes: list[object] = [0 if dtype is None else dtype.itemsize for dtype in dtypes]
    entry = ""
    for position, k in enumerate(k for k, dtype in enumerate(dtypes) if dtype is not None):
        for kind, array, what in (("ptr", "%arguments", "start"), ("i64", "%strides", "stride")):
            entry += f"  %{what}{k}.at = getelementptr {kind}, ptr {array}, i64 {position}\n"
            entry += f"  %{what}{k} = load {kind}, ptr %{what}{k}.at\n"

    def has(*wanted: object) -> list[str]:
        return [f"i64 {given}, {each}" for given, each in zip(strides, wanted, strict=True)]

    cases, text, size = _Cases(), _strided(f"{name}.map", callee, polls), sizes[0]
    if folds:
        text += _strided(f"{name}.reduce", callee, polls, result)
        text += _strided(f"{name}.scan", callee, polls, result, keeps=True)
        entry += (
            local("%left", operands[0]) + "  %after = getelementptr i8, ptr %start0, i64 %stride0\n"
        )
        cases.add(f"{name}.reduce", starts, [0, size, 0], "ptr %start0, %start2", *has(0, size, 0))
        cases.add(f"{name}.scan", starts, strides, "ptr %after, %start2", "i64 %stride0, %stride2")
        cases.add(
            f"{name}.map",
            ["%left", "%start1", "%start1"],
            [0, size, size],
            "ptr %start1, %start2",
            *has(0, size, size),
            first=copy("%left", "%start0", operands[0].itemsize),
        )
    if not polls:
        if result is not None and size == sizes[2]:
            in_place = [*starts[:2], "%start0"]
            cases.add(f"{name}.map", in_place, sizes, "ptr %start0, %start2", *has(*sizes))
        cases.add(f"{name}.map", starts, sizes, *has(*sizes))
    cases.add(f"{name}.map", starts, strides)
    return (
        f"{text}define i64 @{name}(ptr %state, ptr %arguments, ptr %strides, i64 %count) {{\n"
        f"{entry}{cases.text}}}\n"
    )
