"""What a case measures, and the table that shows all of it. A ratio above 1 favours graphsel."""
from dataclasses import dataclass

COLUMNS = {"case": 32, "CPU s": 7, "MB": 5, "error": 7, "cost": 7, "peer": 18, "peer CPU s": 10,
           "peer cost": 9, "ratio": 7, "MCC": 5, "peer MCC": 8, "note": 4}


@dataclass
class Result:
    """What one program did. `error` is the RMS Monte Carlo error of a sampler's probabilities."""
    seconds: float
    megabytes: float = None
    error: float = None
    mcc: float = None
    name: str = None
    converged: bool = True

    @property
    def cost(self):
        """Errors under 1e-4 count as equal, so that a chain gains nothing by being stuck."""
        return None if self.error is None else self.seconds * max(self.error, 1e-4) ** 2


@dataclass
class Row:
    ours: Result = None
    peer: Result = None
    note: str = ""
    failed: bool = False

    @property
    def ratio(self):
        if not (self.ours and self.peer):
            return None
        if self.ours.cost and self.peer.cost:
            return self.peer.cost / self.ours.cost
        return self.peer.seconds / self.ours.seconds


def figure(value):
    """Three significant digits, with no exponent."""
    if value is None:
        return ""
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def formatted(value, style):
    return "" if value is None else format(value, style)


def joined(cells):
    return "| " + " | ".join(map(str.ljust, cells, COLUMNS.values())) + " |"


def heading():
    return joined(COLUMNS) + "\n" + joined("-" * width for width in COLUMNS.values())


def line(name, row):
    ours, peer = row.ours or Result(None), row.peer or Result(None)
    return joined([name, figure(ours.seconds), formatted(ours.megabytes, ".0f"),
                   formatted(ours.error, ".1e"), formatted(ours.cost, ".1e"), peer.name or "",
                   figure(peer.seconds), formatted(peer.cost, ".1e"), figure(row.ratio),
                   formatted(ours.mcc, ".2f"), formatted(peer.mcc, ".2f"), row.note])
