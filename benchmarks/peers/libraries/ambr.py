"""ambr: one Polars table of agents, on its vectorised lane. It has no components, only columns."""

import importlib
from typing import Any

from benchmarks.peers.simulation import DT, Base, Ids, Totals, Values

ambr: Any = importlib.import_module("ambr")
pl: Any = importlib.import_module("polars")


class Simulation(Base):
    def __init__(self, capacity: int, tags: bool) -> None:
        self.model = ambr.Model({"show_progress": False})
        self.extra = {"tagged": False} if tags else {}

    @staticmethod
    def values(values: Values) -> Any:
        # It would turn arrays into lists itself, and more slowly.
        return {name: column.tolist() for name, column in values._asdict().items()}

    def spawn(self, values: Any) -> range:
        count = len(values["x"])
        self.model.add_agents(count, **values, **self.extra)
        end = self.model.agents_df["id"][-1] + 1
        return range(end - count, end)

    def despawn(self, ids: Ids) -> None:
        # It has no verb for this, but its table can be replaced.
        leaving = pl.col("id").is_in(pl.Series(ids).implode())
        self.model.agents_df = self.model.agents_df.filter(~leaving)

    def borrow(self, *columns: str) -> list[Any]:
        """Its manual's way for array kernels, and the quickest of its ways to write columns."""
        return [self.model.agents.borrow(column)[0] for column in columns]

    def move(self) -> None:
        x, y, vx, vy = self.borrow("x", "y", "vx", "vy")
        self.model.agents.commit(x=x + vx * DT, y=y + vy * DT)

    def retag(self, old: Ids, new: Ids) -> None:
        # A Boolean column stands for the tag. Nothing is despawned here, so an id is a row.
        tagged, health = self.borrow("tagged", "health")
        tagged = tagged.copy()
        tagged[old], tagged[new] = False, True
        self.model.agents.commit(tagged=tagged, health=health - tagged)

    def totals(self) -> Totals:
        table = self.model.agents_df
        return len(table), table["x"].sum(), table["y"].sum(), table["health"].sum()
