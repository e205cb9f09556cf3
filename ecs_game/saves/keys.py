"""A limit on the keys of dicts and sets: Python hashes a tuple by recursion that nothing checks."""

from collections.abc import Iterable

from ecs_game.core.values.building import is_hashed_by_value
from ecs_game.core.values.forms import Form
from ecs_game.core.values.walk import Node, nodes_among, postorder
from ecs_game.saves import limits
from ecs_game.saves.errors import Refusal


class KeyCheck:
    def __init__(self) -> None:
        self._depths: dict[Node, int] = {}

    def check(self, container: Node) -> None:
        if not container.links:
            return
        keys = container.parts[::2] if container.form is Form.DICT else container.parts
        depths = self._depths
        for node in postorder(self._hashed(nodes_among(keys)), lambda n: self._hashed(n.links)):
            inner = max((depths.get(link, 0) for link in node.links), default=0)
            depths[node] = inner + 1 if node.form is Form.TUPLE else 0
            if depths[node] > limits.KEY_DEPTH:
                raise Refusal(f"in a key, tuples can be nested at most {limits.KEY_DEPTH} deep")

    def _hashed(self, nodes: list[Node]) -> Iterable[Node]:
        return (node for node in nodes if node not in self._depths and is_hashed_by_value(node))
