"""The algorithms as objects that are compiled once, called many times, and pickled."""

import re
from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any, ClassVar

from . import _legacy, _pickling, _stored
from ._arguments import Conversion
from ._axes import Axes, check_axis
from ._checks import byte_kinds
from ._cpp import DeviceFunction
from ._description import Algorithm, DTypes, Spec
from ._dispatch import BuildKey, Dispatcher
from ._dtypes import differ_in_units, is_reordered, same_layout
from ._errors import InvalidArgumentError, TypeMismatchError
from ._operators import TypedOperator, state_bytes
from ._streams import stream_handle

_OWN_ATTRIBUTES = ("_algorithm", "_spec", "_refits", "_states", "_option", "_dispatcher")


def _compute_capability(arch: object) -> int:
    if not isinstance(arch, str) or not re.fullmatch(r"sm_[1-9][0-9]{1,2}", arch):
        raise InvalidArgumentError(
            f"arch is {arch!r}", hint='name a GPU architecture such as "sm_90"', argument="arch"
        )
    return int(arch[3:])


def _planned_spec(algorithm: Algorithm, spec: Spec, refits: bool, dtypes: DTypes) -> Spec:
    for (name, *_), dtype, planned in zip(algorithm.parameters, dtypes, spec.inputs, strict=False):
        if dtype is None or not same_layout(dtype, planned) or is_reordered(dtype, planned):
            raise TypeMismatchError(
                f"{name} has dtype {dtype}, but this plan was made for {planned}",
                hint="make a plan for each dtype",
                argument=name,
            )
    return algorithm.refit(spec, dtypes) if refits and algorithm.refit else spec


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
        states: tuple[bytes, ...],
        arch: str | None,
        init: Any = None,
        refits: bool = True,
        option: Any = None,
    ) -> None:
        self._option = option
        signature = Conversion(algorithm, examples, 0, option, arch is not None).bound().signature
        spec = algorithm.specify([each and each.layout.dtype for each in signature[1:]], *settings)
        if init is not None:
            spec = spec._replace(init=spec.init_bytes(init))
        self._set_up(algorithm, spec, refits, states)
        self._dispatcher.compile(signature, None if arch is None else _compute_capability(arch))

    def _set_up(
        self,
        algorithm: Algorithm,
        spec: Spec,
        refits: bool,
        states: tuple[bytes, ...],
        blobs: Iterable[tuple[BuildKey, bytes]] = (),
    ) -> None:
        self._algorithm, self._spec, self._refits, self._states = algorithm, spec, refits, states
        specify = partial(_planned_spec, algorithm, spec, refits)
        self._dispatcher = Dispatcher(algorithm, specify, planned=True, blobs=blobs)

    def __repr__(self) -> str:
        return f"<cccl_c.{type(self).__name__} for {', '.join(map(str, self._spec.inputs))}>"

    def synchronize(self, stream: Any = None) -> None:
        """Waits for a stream, then raises this plan's first failure that is still unreported.

        That may be from a deferred call or a graph's replay, on any stream. Other plans' failures
        are left alone. The default stream is the current one of the library that the plan ran on.
        """
        self._dispatcher.synchronize(None if stream is None else stream_handle(stream))

    def __getstate__(self) -> _pickling.State:
        return _pickling.pack(
            algorithm=self._algorithm.name,
            spec=_store_spec(self._spec),
            refits=self._refits,
            states=self._states,
            option=self._option,
            builds=[
                {
                    "spec": _store_spec(spec),
                    "layouts": list(map(_stored.store_layout, layouts)),
                    "cc": cc,
                    "blob": blob,
                }
                for (spec, layouts, cc), blob in self._dispatcher.blobs().items()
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
        spec = _load_spec(fields["spec"])
        self._set_up(algorithm, spec, fields["refits"], fields["states"], blobs.items())
        self._option = fields.get("option")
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

    def _state(self, state: Any, index: int = 0, name: str = "state") -> bytes:
        """The bytes of one operator's state for a call. None is the plan's own."""
        if state is None:
            return self._states[index]
        data, dtype = state_bytes(state, name)
        op = self._spec.operators[index].code if index < len(self._states) else None
        size = len(self._states[index]) if op is not None else 0
        if not isinstance(op, DeviceFunction) or not op.state or len(data) != size:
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
