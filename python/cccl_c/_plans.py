"""The algorithms as objects that are compiled once, called many times, and pickled."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

from . import _legacy, _pickling, _recipes, _stored
from ._arguments import Arguments, names_of
from ._checks import byte_kinds
from ._cpp import DeviceFunction
from ._dtypes import DType, differ_in_units, from_bytes, is_reordered, native_dtype, same_layout
from ._errors import InvalidArgumentError, TypeMismatchError
from ._functions import fold_sources, fold_types, sort_arrays, sort_result, sort_sources
from ._iterators import Source
from ._libraries import stream_handle
from ._operators import OperatorLike, identify, state_bytes
from ._recipes import BuildRecipe
from ._runner import AlgorithmRunner
from ._shortcuts import repeat

_OWN_ATTRIBUTES = ("_runner", "_state", "_init", "_has_values", "_wider")


def _compute_capability(arch: object) -> int:
    if not isinstance(arch, str) or not re.fullmatch(r"sm_[1-9][0-9]{1,2}", arch):
        raise InvalidArgumentError(
            f"arch is {arch!r}", hint='name a GPU architecture such as "sm_90"', argument="arch"
        )
    return int(arch[3:])


class Plan:
    """An algorithm with its operator and types fixed, and compiled for the example arrays.

    A call takes arrays of the same dtypes and any length. One that needs other code, for another
    device or a strided array, compiles that first. Threads may share a plan. It keeps no example,
    and must outlive any graph that captured it.
    """

    def __init__(
        self,
        recipe: BuildRecipe,
        inputs: Sequence[Source],
        outputs: Sequence[Source | None],
        state: bytes,
        arch: str | None,
    ) -> None:
        self._set_up(AlgorithmRunner(recipe, planned=True), state, b"")
        arguments = Arguments(recipe, inputs, outputs, for_gpu=arch is not None, rehearsal=True)
        if arch is None:
            self._runner.program(arguments.layouts(), arguments.like.device)
        else:
            self._runner.compile_for(arguments.layouts(), _compute_capability(arch))

    def _set_up(self, runner: AlgorithmRunner, state: bytes, init: bytes) -> None:
        self._runner, self._state, self._init = runner, state, init
        self._has_values = len(runner.recipe.inputs) == 2
        # The plans for outputs of wider types. None if the type to compute in is fixed.
        self._wider: dict[DType, _FoldPlan] | None = None

    def __repr__(self) -> str:
        dtypes = ", ".join(map(str, self._runner.recipe.inputs))
        return f"<cccl_c.{type(self).__name__} for {dtypes}>"

    def synchronize(self, stream: Any = None) -> None:
        """Waits for a stream, then raises this plan's first failure that is still unreported.

        That may be from a deferred call or a graph's replay, on any stream. Other plans' failures
        are left alone. The default stream is the current one of the library that the plan ran on.
        """
        for plan in (self, *(self._wider or {}).values()):
            plan._runner.synchronize(None if stream is None else stream_handle(stream))

    def __getstate__(self) -> _pickling.State:
        recipe = self._runner.recipe
        op = recipe.op if isinstance(recipe.op, int) else _stored.store_function(recipe.op)
        return _pickling.pack(
            recipe=recipe._asdict() | {"op": op},
            builds=[
                {"layouts": list(map(_stored.store_layout, layouts)), "cc": cc, "blob": blob}
                for (layouts, cc), blob in self._runner.blobs().items()
            ],
            state=self._state,
            init=self._init,
            wider=self._wider,
            attributes=_pickling.attributes(self, _OWN_ATTRIBUTES),
        )

    def __setstate__(self, state: object) -> None:
        fields = _pickling.unpack(state, _legacy.plan)
        recipe = BuildRecipe(**fields["recipe"])
        if not isinstance(recipe.op, int):
            recipe = recipe._replace(op=_stored.load_function(fields["recipe"]["op"]))
        blobs = (
            ((tuple(map(_stored.load_layout, build["layouts"])), build["cc"]), build["blob"])
            for build in fields["builds"]
        )
        runner = AlgorithmRunner(recipe, planned=True, blobs=blobs)
        self._set_up(runner, fields["state"], fields["init"])
        self._wider = fields.get("wider")
        vars(self).update(fields["attributes"])

    def _check_inputs(self, inputs: Sequence[Source]) -> None:
        recipe = self._runner.recipe
        if len(inputs) != len(recipe.inputs):
            had = "with" if len(recipe.inputs) == 2 else "without"
            raise TypeMismatchError(f"this plan was made {had} values", argument="values")
        for name, source, planned in zip(names_of(recipe), inputs, recipe.inputs, strict=False):
            dtype = native_dtype(source.dtype)
            if not same_layout(dtype, planned) or is_reordered(dtype, planned):
                raise TypeMismatchError(
                    f"{name} has dtype {source.dtype}, but this plan was made for {planned}",
                    hint="make a plan for each dtype",
                    argument=name,
                )

    def _replace_state(self, state: Any) -> bytes:
        (data, dtype), op = state_bytes(state), self._runner.recipe.op
        if not isinstance(op, DeviceFunction) or not op.state or len(data) != len(self._state):
            raise TypeMismatchError(
                f"state has {len(data)} bytes, but the operator's has {len(self._state)}",
                argument="state",
            )
        if dtype is not op.state_dtype and dtype is not None and op.state_dtype is not None:
            given, planned = byte_kinds(dtype), byte_kinds(op.state_dtype)
            is_typed = given.strip(".") and planned.strip(".")
            if (
                (given != planned and is_typed)
                or is_reordered(dtype, op.state_dtype)
                or differ_in_units(dtype, op.state_dtype)
            ):
                raise TypeMismatchError(
                    f"state has dtype {dtype}, but the operator's has {op.state_dtype}",
                    argument="state",
                )
        return data


class _FoldPlan(Plan):
    _algorithm: ClassVar[str]

    def __init__(
        self,
        x: Any,
        op: OperatorLike = "plus",
        init: Any = None,
        *,
        dtype: Any = None,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        """Takes the function's arguments, with `x` and `out` as examples.

        With an `arch` such as "sm_90" it compiles for that GPU and needs none.
        """
        source, output = fold_sources(self._algorithm, x, out, 0)
        code, state = identify(op)
        recipe = _recipes.fold(self._algorithm, code, *fold_types(source, init, output, dtype))
        super().__init__(recipe, [source], [output], state, arch)
        self._init = self._runner.init_bytes(init)
        self._wider = {} if dtype is None else None

    def __call__(
        self, x: Any, *, init: Any = None, state: Any = None, out: Any = None, stream: Any = None
    ) -> Any:
        """Runs as the function does. `init` and the operator's `state` replace the plan's own."""
        runner = self._runner
        first = self._init if init is None else self._replace_init(init)
        state = self._state if state is None else self._replace_state(state)
        if done := repeat(runner.recent_frames, (x, out), first, state, stream):
            return done[1]
        handle = None if stream is None else stream_handle(stream)
        source, output = fold_sources(self._algorithm, x, out, handle or 0)
        self._check_inputs([source])
        if output is not None and (wider := self._widened(native_dtype(output.dtype))):
            return wider(x, init=init, out=out, stream=stream)
        (result,) = runner.run([source], [output], first, state, handle, (x, out))
        return result if out is None else out

    def _widened(self, out: DType) -> "_FoldPlan | None":
        """The plan that computes as the function does for such an output, if this one does not."""
        recipe = self._runner.recipe
        if self._wider is None or out == recipe.results[0]:
            return None
        if out not in self._wider and (wider := _recipes.widened(recipe, out)):
            kind = next(each for each in _FoldPlan.__subclasses__() if isinstance(self, each))
            plan, runner = kind.__new__(kind), AlgorithmRunner(wider, planned=True)
            init = from_bytes(self._init, recipe.operand) if self._init else None
            plan._set_up(runner, b"", runner.init_bytes(init))
            self._wider.setdefault(out, plan)
        return self._wider.get(out)

    def _replace_init(self, init: Any) -> bytes:
        if not self._runner.recipe.has_init:
            raise InvalidArgumentError(
                "this plan was made without init", hint="make it with one", argument="init"
            )
        return self._runner.init_bytes(init)


class ReducePlan(_FoldPlan):
    """`reduce`, as a `Plan`."""

    _algorithm = "reduce"


class InclusiveScanPlan(_FoldPlan):
    """`inclusive_scan`, as a `Plan`."""

    _algorithm = "inclusive_scan"


class ExclusiveScanPlan(_FoldPlan):
    """`exclusive_scan`, as a `Plan`."""

    _algorithm = "exclusive_scan"


class MergeSortPlan(Plan):
    """`merge_sort`, as a `Plan`."""

    def __init__(
        self,
        keys: Any,
        values: Any = None,
        op: OperatorLike = "less",
        *,
        out: Any = None,
        arch: str | None = None,
    ) -> None:
        """Takes the function's arguments, with the arrays as examples. `arch` is as for others."""
        inputs, outputs = sort_sources(keys, values, out, 0)
        code, state = identify(op)
        recipe = _recipes.sort(code, tuple(native_dtype(source.dtype) for source in inputs))
        super().__init__(recipe, inputs, outputs, state, arch)

    def __call__(
        self,
        keys: Any,
        values: Any = None,
        *,
        state: Any = None,
        out: Any = None,
        stream: Any = None,
    ) -> Any:
        """Runs as the function does. `state` replaces the comparator's own."""
        state = self._state if state is None else self._replace_state(state)
        if values is None:
            arrays: tuple[Any, ...] = () if self._has_values else (keys, out)
        else:
            arrays = sort_arrays(keys, values, out) if self._has_values else ()
        if arrays and (done := repeat(self._runner.recent_frames, arrays, b"", state, stream)):
            return done[1] if values is None else (done[2], done[3])
        handle = None if stream is None else stream_handle(stream)
        inputs, outputs = sort_sources(keys, values, out, handle or 0)
        self._check_inputs(inputs)
        results = self._runner.run(inputs, outputs, b"", state, handle, arrays)
        return sort_result(out, results)
