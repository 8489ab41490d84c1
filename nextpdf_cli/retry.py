"""How often, and how far apart, something is tried."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class RetryPolicy:
    max_attempts: int = 3
    base_ms: int = 100
    max_ms: int = 30_000

    def delay_s(self, attempt: int) -> float:
        """The wait after failed attempt number `attempt`, counted from 1."""
        return min(self.base_ms << min(attempt - 1, 40), self.max_ms) / 1000
