"""The function `load`, which follows every input and checks that it has the type expected.

It runs before the body does, and again after Python has.
"""

import itertools
from typing import Any

from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import FRAME, NULL, PYTHON, TRUE
from ecs_game.core.compiler.builder.inputs import VALUE, Paths
from ecs_game.core.compiler.builder.values import DeadEnd, Inputs
from ecs_game.core.compiler.ir import Block, Edge, Function, Literal, Operand
from ecs_game.core.compiler.program import Input, Slot
from ecs_game.core.compiler.types import (
    Object,
    Value,
)


class Loader(Paths):
    def write_loader(self) -> Function:
        """`load(frame, is_first)` gives 0, or the number of the input that is not as expected."""
        body, self.function = self.function, Function("load", "i64")
        given, self.block, self.failure = self.function.entry.param("i64"), Block(), Block()
        self.function.entry.edges, self.inputs = [Edge(self.block)], Inputs.STALE
        is_first = self.compare("ne", given, 0)
        sources = list(self.program.inputs.values())
        numbers = {source: number for number, source in enumerate(sources, 1)}
        for root in [None, *(each for each in sources if each.how == "result")]:
            section = [each for each in sources if _result_above(each) is root]
            found: dict[Input, Operand] = {}

            def load_all(root: Any = root, section: Any = section, found: Any = found) -> None:
                is_new = self.compare("ne", self.read(root.slot + 1), 0) if root else is_first
                settled: dict[Input, list[Input]] = {}
                for source in section:
                    if _has_a_version(source):
                        settled.setdefault(source.parent, []).append(source)
                    else:
                        self._load(source, numbers[source], found, is_new)
                for owner, names in settled.items():
                    self._check_if_changed(owner, names, numbers, found)
                if root:
                    self.write(root.slot + 1, 0)

            try:
                self.when(
                    self.compare("ne", self.read(root.slot, "object"), NULL) if root else TRUE,
                    load_all,
                )
            except DeadEnd:
                self.block = Block()
        self._keep_apart(sources, numbers)
        self.block.operand = Literal("i64", 0)
        self.block = self.failure
        self.block.operand = self.read(Slot.FAILED)
        loader, self.function, self.failure = self.function, body, None
        return loader

    def _check_if_changed(
        self,
        owner: Input,
        names: list[Input],
        numbers: dict[Input, int],
        found: dict[Input, Operand],
    ) -> None:
        """Most inputs are functions and classes in a module, which seldom changes at all."""
        checked_at, target = self.program.reserve(1), found[owner]

        def version() -> Operand:
            """0 stands for none."""
            if owner.type.python_class is not dict:
                tag = self.load("i32", PYTHON, self.offset(target, support.CLASS_VERSION, 1))
                return self.op("zext", "i64", tag)
            # One that shares its values with an instance is written to behind its back.
            is_alone = self.compare("eq", self.field(target, support.DICT_VALUES), 0)
            return self.select(is_alone, self.field(target, support.DICT_VERSION), 0)

        def check() -> None:
            for each in names:
                self._load(each, numbers[each], found, TRUE)
            self.write(checked_at, version())

        differs = self.compare("ne", now := version(), self.read(checked_at))
        self.when(self.any_of(differs, self.compare("eq", now, 0)), check, False)

    def _load(
        self, source: Input, number: int, found: dict[Input, Operand], is_new: Operand
    ) -> None:
        if source.how == "result":
            found[source] = self.read(source.slot, "object")
            return
        target = found[source] = self._fetch(source, source.parent and found[source.parent])
        start, failure, self.failure = self.block, self.failure, Block()
        self.block = self.failure
        self.write(Slot.FAILED, number)
        self.write(Slot.CULPRIT, target)
        self.jump(failure)  # type: ignore[arg-type]
        self.block = start
        try:
            if source.same_as:
                self.guard(self.compare("eq", target, self.read(source.same_as.slot, "object")))
            is_owner = isinstance(source.type, Object) and source.type.path
            if is_owner and source.how != "constant":
                # A variable may still hold the earlier one.
                self.guard(
                    self.any_of(
                        is_new, self.compare("eq", target, self.read(source.slot, "object"))
                    )
                )
            is_given = source.how == "constant" and is_owner
            value = (
                Value(source.type, (target,)) if is_given else self._checked(source, target, None)
            )
            if source.how == "constant":
                self.write(source.slot, target)
            elif "object" in source.type.parts:
                self.call(support.HOLD, self.function.frame, self.slot(source.slot), target)
            self.store_value(value, FRAME, self.slot(source.slot), VALUE)
        finally:
            self.failure = failure

    def _keep_apart(self, sources: list[Input], numbers: dict[Input, int]) -> None:
        """Two paths that have come to one object would each keep a copy of its attribute."""
        pairs: dict[tuple[Any, Any], None] = {}
        for changed, other in itertools.product([e for e in sources if e.is_assigned], sources):
            if changed.type.python_class is dict and other.how == "item":
                pairs[changed, other.parent] = None
            elif other.how == changed.how == "attribute" and other.name == changed.name:
                pairs[changed.parent, other.parent] = None
        for one, other in pairs:
            if one is not other and one.type.python_class is other.type.python_class:
                first, second = (self.read(each.slot, "object") for each in (one, other))
                self.write(Slot.FAILED, numbers[one])
                self.write(Slot.CULPRIT, first)
                self.guard(
                    self.any_of(self.compare("ne", first, second), self.compare("eq", first, NULL))
                )


def _has_a_version(source: Input) -> bool:
    """Whether it is a constant in a class or a module, whose changes this Python counts."""
    if not (source.expected and source.parent and source.parent.how == "constant"):
        return False
    if source.how == "item":
        return source.parent.type.python_class is dict and support.dicts_have_versions()
    return source.how == "inherited" and support.classes_have_versions()


def _result_above(source: Input) -> Input | None:
    if source.parent:
        return _result_above(source.parent)
    return source if source.how == "result" else None
