"""What an integration gives back."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, to_numpy


class Outcome(enum.IntEnum):
    """How a lane ended. The first two are successes."""

    SUCCESS = 0
    EVENT = 1
    NOT_STARTED = 2
    CANCELLED = 3
    TOO_MANY_STEPS = 4
    STEP_TOO_SMALL = 5
    NOT_FINITE = 6
    SINGULAR = 7
    INCONSISTENT = 8
    NEGATIVE = 9
    BAD_TIMES = 10

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")

    @property
    def advice(self) -> str:
        """What it means, and what to change."""
        return _core.advice(self).replace("non_negative", "nonnegative")


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """Each array has a row or an entry for each lane. Printing it gives a summary of the outcomes."""

    y_end: Array
    """(lanes, n): the state at `t_end`, or NaN in a lane that failed."""
    t_end: Array
    """The time reached."""
    status: Array
    """The value of an Outcome."""
    steps: Array
    """Those that were accepted."""
    rejected: Array
    next_step: Array
    """The size that the lane would go on with, which suits the `first_step` of another call."""
    t: Array
    """`t_eval`, which is empty if it was not given."""
    y: Array
    """(lanes, len(t_eval), n), with NaN at the times that a lane did not reach."""
    t_events: list[Array]
    """For each event: (lanes, most found), padded with NaN."""
    y_events: list[Array]
    """For each event: (lanes, most found, n)."""
    mapping: str
    """How the lanes were mapped to the device, in words for a log."""

    @property
    def success(self) -> Array:
        """Whether each lane reached its end, or a terminal event."""
        return self.status <= int(Outcome.EVENT)

    def message(self, lane: int) -> str:
        """How one lane ended, and if it failed, what to change."""
        outcome = Outcome(int(self.status[lane]))
        return f"Lane {lane} at t = {float(self.t_end[lane]):g}: {outcome.words}. {outcome.advice}"

    def __repr__(self) -> str:
        title = f"Solution of {len(self.status):,} lanes with {self.y_end.shape[1]} states"
        return summarise(title, self, self.message)

    def to_pandas(self, names: Sequence[str] | None = None, *, saves: bool = False) -> Any:
        """A DataFrame with a row for each lane: its outcome, counts and final state. `names` are the states'.

        With `saves`, it has a row for each lane and each time of `t_eval` instead, and the state at that time.
        """
        try:
            import pandas as pd
        except ImportError as error:
            raise ImportError("to_pandas needs pandas: pip install pandas") from error
        columns = self._names(names)
        lanes, times, n = self.y.shape
        if saves:
            index = [np.repeat(np.arange(lanes), times), np.broadcast_to(to_numpy(self.t), (lanes, times)).ravel()]
            rows = to_numpy(self.y).reshape(lanes * times, n)
            return pd.DataFrame(rows, pd.MultiIndex.from_arrays(index, names=["lane", "t"]), columns)
        facts = {name: to_numpy(getattr(self, name)) for name in ("success", "t_end", "steps", "rejected")}
        outcomes = pd.Categorical.from_codes(to_numpy(self.status).astype(int), [outcome.words for outcome in Outcome])
        parts = [pd.DataFrame({"outcome": outcomes, **facts}), pd.DataFrame(to_numpy(self.y_end), columns=columns)]
        return pd.concat(parts, axis=1).rename_axis("lane")

    def plot(
        self,
        states: Sequence[int] | None = None,
        lanes: Sequence[int] | None = None,
        *,
        names: Sequence[str] | None = None,
        ax: Any = None,
    ) -> Any:
        """Draws the saves against time with a colour for each state, and returns matplotlib's axes.

        By default it takes the first ten states, and up to 100 lanes that are spread over the batch. Without
        `t_eval` it draws the final states against the lane's number. `names` are those of all the states.
        """
        try:
            from matplotlib import pyplot
        except ImportError as error:
            raise ImportError("plot needs matplotlib: pip install matplotlib") from error
        labels = self._names(names)
        count, times, n = self.y.shape
        spread = np.linspace(0, count - 1, min(count, 100 if times else 2000)).round()
        chosen = np.atleast_1d(spread if lanes is None else lanes).astype(int)
        ax = pyplot.subplots()[1] if ax is None else ax
        for colour, state in enumerate(np.atleast_1d(range(min(n, 10)) if states is None else states).tolist()):
            if times:
                t = np.broadcast_to(to_numpy(self.t), (count, times))[chosen]
                fading = max(0.2, max(len(chosen), 1) ** -0.3)
                lines = ax.plot(t.T, to_numpy(self.y[chosen, :, state]).T, color=f"C{colour}", alpha=fading)
            else:
                lines = ax.plot(chosen, to_numpy(self.y_end[chosen, state]), ".", color=f"C{colour}")
            for line in lines[:1]:
                line.set_label(labels[state])
        ax.set_xlabel("t" if times else "lane")
        for handle in ax.legend().legend_handles:
            handle.set_alpha(1)
        return ax

    def _names(self, names: Sequence[str] | None) -> list[str]:
        n = self.y_end.shape[1]
        if names is not None and len(names) != n:
            raise ValueError(f"names has {len(names)} entries, expected one for each of the {n} states")
        return [f"y{k}" for k in range(n)] if names is None else list(names)


def summarise(title: str, solution: Solution, message: Callable[[int], str]) -> str:
    """A line for each outcome that occurred."""
    status, steps = to_numpy(solution.status), to_numpy(solution.steps)
    lines = [title + (f", in {steps.min():,} to {steps.max():,} steps a lane" if len(status) else "")]
    for value, first, count in zip(*np.unique(status, return_index=True, return_counts=True), strict=True):
        detail = f". First: {message(int(first))}" if value > Outcome.EVENT else ""
        lines.append(f"  {Outcome(value).words}: {count:,}{detail}")
    return "\n".join(lines)
