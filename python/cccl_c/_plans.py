"""The algorithms as objects that are compiled once, called many times, and pickled."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, ClassVar

from . import _legacy, _pickling, _stored
from ._abi import HOST
from ._arguments import Conversion
from ._axes import Axes, check_axis
from ._checks import byte_kinds
from ._cpp import DeviceFunction
from ._description import Algorithm, DTypes, Spec
from ._dispatch import Dispatcher
from ._dtypes import differ_in_units, is_reordered, same_layout
from ._errors import InvalidArgumentError, TypeMismatchError, UnsupportedError
from ._functions.needs import retrying
from ._functions.plans import LiveDispatcher
from ._functions.state import CapturedArrays
from ._operators import State, TypedOperator, for_target, state_bytes
from ._streams import stream_handle

_OWN_ATTRIBUTES = ("_algorithm", "_spec", "_specs", "_refits", "_states", "_option", "_dispatcher")


def _compute_capability(arch: object) -> int:
    if not isinstance(arch, str) or not re.fullmatch(r"sm_[1-9][0-9]{1,2}", arch):
        raise InvalidArgumentError(
            f"arch is {arch!r}", hint='name a GPU architecture such as "sm_90"', argument="arch"
        )
    return int(arch[3:])


class _Specs(dict[bool, Spec]):
    """A plan's, by whether it is for a GPU. They differ only in the code of Python functions."""

    def __init__(self, make: Callable[[bool], Spec] | None, *given: Spec) -> None:
        self._make = make
        for spec in given:
            python = [code for code in _functions_in(spec) if code.is_python()]
            for on_gpu in (False, True):
                if all(code.is_llvm() != on_gpu for code in python):
                    self[on_gpu] = spec

    def __missing__(self, on_gpu: bool) -> Spec:
        if self._make is None:
            raise UnsupportedError(
                f"this plan was pickled with its Python function compiled only for the "
                f"{'CPU' if on_gpu else 'GPU'}",
                hint="move the data there, or make the plan again",
                argument="op",
            )
        return self.setdefault(on_gpu, self._make(on_gpu))


def _functions_in(spec: Spec) -> list[DeviceFunction]:
    return [op.code for op in spec.operators if isinstance(op.code, DeviceFunction)]


def _planned_spec(
    algorithm: Algorithm, specs: _Specs, refits: bool, dtypes: DTypes, on_gpu: bool
) -> Spec:
    spec = specs[on_gpu]
    for (name, *_), dtype, planned in zip(algorithm.parameters, dtypes, spec.inputs, strict=False):
        if dtype is None or not same_layout(dtype, planned) or is_reordered(dtype, planned):
            raise TypeMismatchError(
                f"{name} has dtype {dtype}, but this plan was made for {planned}",
                hint="make a plan for each dtype",
                argument=name,
            )
    return algorithm.refit(spec, dtypes) if refits and algorithm.refit else spec


def _make_dispatcher(
    algorithm: Algorithm,
    dtypes: DTypes,
    refits: bool,
    init: Any,
    on_gpu: bool,
    settings: tuple[Hashable, ...],
) -> tuple[Dispatcher, dict[bool, Spec]]:
    def make(on_gpu: bool) -> Spec:
        spec = algorithm.specify(dtypes, *for_target(settings, on_gpu))
        return spec if init is None else spec._replace(init=spec.init_bytes(init))

    specs = _Specs(make, make(on_gpu))
    return Dispatcher(algorithm, partial(_planned_spec, algorithm, specs, refits), True), specs


def _store_state(state: State) -> bytes | _pickling.Fields:
    return bytes(state) if isinstance(state, bytes) else state.store()


def _store_spec(spec: Spec) -> _pickling.Fields:
    operators = [op._asdict() | {"code": _stored.store_code(op.code)} for op in spec.operators]
    return spec._asdict() | {"operators": operators}


def _load_spec(fields: _pickling.Fields) -> Spec:
    operators = (op | {"code": _stored.load_code(op["code"])} for op in fields["operators"])
    return Spec(**fields)._replace(operators=tuple(TypedOperator(**op) for op in operators))


class Plan:
    """An algorithm with its operators and types fixed, and compiled for the example arrays.

    It takes its function's arguments, with the arrays as examples. With an `arch` such as "sm_90"
    it compiles for that GPU and needs none.

    A call takes arrays of the same dtypes and any length. One that needs other code, for another
    device or a strided array, compiles that first. Threads may share a plan. It keeps no example,
    and must outlive any graph that captured it.
    """

    _forms: ClassVar[tuple[Algorithm, ...]]

    def __init__(
        self,
        algorithm: Algorithm,
        examples: tuple[Any, ...],
        settings: Iterable[Hashable],
        states: tuple[State, ...],
        arch: str | None,
        init: Any = None,
        refits: bool = True,
        option: Any = None,
    ) -> None:
        self._algorithm, self._refits, self._option = algorithm, refits, option
        cc, settings = None if arch is None else _compute_capability(arch), tuple(settings)
        signature = (
            Conversion(algorithm, examples, 0, option, states, cc is not None).bound().signature
        )
        dtypes = [each and each.layout.dtype for each in signature[1:]]
        on_gpu = cc is not None or signature[0] != HOST
        make = partial(_make_dispatcher, algorithm, dtypes, refits, init, on_gpu)
        live = LiveDispatcher(settings, states, make)
        self._states: tuple[State, ...] = tuple(b"" if hasattr(s, "op") else s for s in states)

        def attempt() -> None:
            dispatcher, specs, _ = live.current(states)
            self._spec = specs[on_gpu]
            self._dispatcher: Dispatcher | LiveDispatcher = (
                live if live.has_functions() else dispatcher
            )
            self._specs = specs
            dispatcher.compile(signature, cc)

        retrying(attempt)

    def __repr__(self) -> str:
        return f"<cccl_c.{type(self).__name__} for {', '.join(map(str, self._spec.inputs))}>"

    def synchronize(self, stream: Any = None) -> None:
        """Waits for a stream, then raises this plan's first failure that is still unreported.

        That may be from a deferred call or a graph's replay, on any stream. Other plans' failures
        are left alone. The default stream is the current one of the library that the plan ran on.
        """
        self._dispatcher.synchronize(None if stream is None else stream_handle(stream))

    def __getstate__(self) -> _pickling.State:
        dispatcher, specs, states = self._dispatcher, self._specs, self._states
        if isinstance(dispatcher, LiveDispatcher):
            dispatcher, specs, states = retrying(partial(dispatcher.current, states))
        spec, *others = dict.fromkeys(specs.values())
        for function in (each for spec in specs.values() for each in _functions_in(spec)):
            if function.has_trait("local"):
                raise UnsupportedError(
                    "this plan's Python function holds an address in this process",
                    hint="pickle the function, and make the plan where it is needed",
                )
        return _pickling.pack(
            algorithm=self._algorithm.name,
            spec=_store_spec(spec),
            other_specs=list(map(_store_spec, others)),
            refits=self._refits,
            states=tuple(map(_store_state, states)),
            option=self._option,
            builds=[
                {
                    "spec": _store_spec(spec),
                    "layouts": list(map(_stored.store_layout, layouts)),
                    "cc": cc,
                    "blob": blob,
                }
                for (spec, layouts, cc), blob in dispatcher.blobs().items()
            ],
            attributes=_pickling.attributes(self, _OWN_ATTRIBUTES),
        )

    def __setstate__(self, state: object) -> None:
        fields = _pickling.unpack(state, _legacy.plan, _legacy.plan_1)
        (algorithm,) = (form for form in self._forms if form.name == fields["algorithm"])
        blobs = {}
        for build in fields["builds"]:
            layouts = tuple(map(_stored.load_layout, build["layouts"]))
            blobs[_load_spec(build["spec"]), layouts, build["cc"]] = build["blob"]
        self._algorithm, self._refits, self._option = (
            algorithm,
            fields["refits"],
            fields.get("option"),
        )
        self._spec = _load_spec(fields["spec"])
        self._specs = _Specs(None, self._spec, *map(_load_spec, fields.get("other_specs", ())))
        self._states = tuple(
            each if isinstance(each, bytes) else CapturedArrays.load(each)
            for each in fields["states"]
        )
        specify = partial(_planned_spec, algorithm, self._specs, self._refits)
        self._dispatcher = Dispatcher(algorithm, specify, True, blobs.items())
        vars(self).update(fields["attributes"])

    def _refuse_form(self, argument: str, is_given: bool) -> TypeMismatchError:
        had = "without" if is_given else "with"
        return TypeMismatchError(
            f"this plan was made {had} {argument}",
            hint=f"{'omit' if is_given else 'pass'} {argument}=, or make another plan",
            argument=argument,
        )

    def _axis(self, axis: Any, offsets: Any) -> Axes | None:
        """A call's axis, or else the plan's own. Its segments must be of the plan's kind."""
        has_axis = self._algorithm.has_axis
        if (offsets is not None) != (self._algorithm.measure is not None and not has_axis):
            raise self._refuse_form("offsets", offsets is not None)
        if axis is not None and not has_axis:
            raise self._refuse_form("axis", True)
        return check_axis(self._option if axis is None else axis)

    def _state(self, state: Any, index: int = 0, name: str = "state") -> State:
        """The bytes of one operator's state for a call. None is the plan's own."""
        if state is None:
            return self._states[index]
        data, dtype = state_bytes(state, name)
        op = self._spec.operators[index].code if index < len(self._states) else None
        size = (
            op.state[0] if isinstance(op, DeviceFunction) and op.state and not op.is_python() else 0
        )
        if not isinstance(op, DeviceFunction) or not size or len(data) != size:
            raise TypeMismatchError(
                f"{name} has {len(data)} bytes, but the operator's has {size}",
                hint="pass a value like the one that the plan was made with"
                if size
                else "make the plan with Operator(source, state=...)",
                argument=name,
            )
        planned = op.state_dtype
        if dtype is None or planned is None or dtype is planned or dtype == planned:
            return data
        kinds, planned_kinds = byte_kinds(dtype), byte_kinds(planned)
        is_typed = kinds.strip(".") and planned_kinds.strip(".")
        if (
            (kinds != planned_kinds and is_typed)
            or is_reordered(dtype, planned)
            or differ_in_units(dtype, planned)
        ):
            raise TypeMismatchError(
                f"{name} has dtype {dtype}, but the operator's has {planned}",
                hint="convert it to that dtype, or make another plan",
                argument=name,
            )
        return data
