"""A row of the table: its form between processes, and its printed form."""

import json
from dataclasses import asdict, dataclass, field


@dataclass
class Row:
    work: str
    input: str
    precision: str
    device: str  # "GPU", or "CPU" and its threads
    points: int = 0
    first: float = None  # seconds
    later: float = None
    memory: int = None  # bytes
    limit: float = None  # the least time that the hardware allows, over `later`
    peers: dict = field(default_factory=dict)  # seconds, by name
    checks: dict = field(default_factory=dict)  # an error and its bound, by name
    facts: dict = field(default_factory=dict)  # other numbers, by name
    failure: str = ""

    @property
    def right(self):
        return not self.failure and all(error <= bound for error, bound in self.checks.values())

    @property
    def lead(self):
        """The best peer's time over Whorl's."""
        return min(self.peers.values()) / self.later

    def line(self):
        return json.dumps(asdict(self)) + "\n"

    def emit(self):
        print(self.line(), end="", flush=True)

    def __str__(self):
        peer = min(self.peers, key=self.peers.get, default="")
        notes = [f"{name} {error:.2g} (<= {bound:g})" for name, (error, bound) in self.checks.items()]
        notes += [f"{name} {number(value)}" for name, value in self.facts.items()]
        return LINE.format(
            self.work,
            self.input,
            self.precision,
            self.device,
            number(self.first, 1e3),
            number(self.later, 1e3),
            "" if self.memory is None else f"{self.memory / 2**20:.1f}",
            f"{self.limit:.0%}" if self.limit else "",
            number(self.peers.get(peer), 1e3),
            f"{number(self.lead)}x" if peer else "",
            peer,
            ("right: " if self.right else "WRONG: ") + (self.failure or ", ".join(notes)),
        )


def parse(line):
    """The row that a line holds, or None."""
    return Row(**json.loads(line)) if line.startswith('{"work"') else None


def number(value, scale=1):
    """Three digits, or all before the point."""
    return "" if value is None else format(value * scale, ".0f" if abs(value * scale) >= 1000 else ".3g")


LINE = "{:46} {:34} {:6} {:6} {:>8} {:>8} {:>8} {:>5} {:>8} {:>7} {:16} {}"
HEADING = LINE.format(
    "Work", "Input", "", "", "First ms", "Later ms", "Peak MiB", "Limit", "Peer ms", "Lead", "Best peer", "Check"
)
