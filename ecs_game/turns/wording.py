"""Words that the terminal, the window and the page share."""

from collections.abc import Collection


def described(label: str, effect: str) -> str:
    return f"{label} ({effect})" if effect else label


def brief(number: float) -> str:
    """To a tenth, yet never 0 for something."""
    return f"{number:.1g}" if abs(number) < 0.1 else f"{round(number, 1):g}"


def signed(change: float) -> str:
    return ("+" if change > 0 else "-" if change < 0 else "") + brief(abs(change))


def verdict(winner: str | None, yours: Collection[str], others: Collection[str]) -> str:
    """How a game ended for one player. Nothing for a tie, an onlooker, or a shared screen."""
    if winner is None or len(yours) != 1 or not others:
        return ""
    return "You win" if winner in yours else "You lose"
