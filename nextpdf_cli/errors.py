"""Two families of error: those that cost one job, and those that end a command."""

from enum import StrEnum


class Code(StrEnum):
    MANIFEST_INVALID = "SPEC-MANIFEST-INVALID"
    TARGET_UNSUPPORTED = "SPEC-TARGET-UNSUPPORTED"
    IDEMPOTENCY_MISMATCH = "SPEC-IDEMPOTENCY-MISMATCH"
    RENDER_EXCEPTION = "SPEC-RENDER-EXCEPTION"
    ENGINE_UNSUPPORTED = "SPEC-ENGINE-UNSUPPORTED"
    ENGINE_TIMEOUT = "SPEC-ENGINE-TIMEOUT"
    ENGINE_CRASH = "SPEC-ENGINE-CRASH"
    BRANDING_FAILED = "SPEC-BRANDING-FAILED"
    COMMIT_CONFLICT = "SPEC-COMMIT-409"
    COMMIT_REFUSED = "SPEC-COMMIT-REFUSED"
    COMMIT_CORRUPT = "SPEC-COMMIT-422"

    @property
    def retried(self) -> bool:
        return self in (Code.ENGINE_TIMEOUT, Code.ENGINE_CRASH)

    @property
    def meaning(self) -> str:
        """Fixed text, safe for events and logs: the detail may quote a job's data."""
        return _MEANINGS[self]


_MEANINGS = {
    Code.MANIFEST_INVALID: "the manifest is not valid",
    Code.TARGET_UNSUPPORTED: "the output lies outside the target",
    Code.IDEMPOTENCY_MISMATCH: "the key was committed with another request",
    Code.RENDER_EXCEPTION: "the document could not be rendered",
    Code.ENGINE_UNSUPPORTED: "the engine or package needed is off or missing",
    Code.ENGINE_TIMEOUT: "the job ran too long",
    Code.ENGINE_CRASH: "the job's worker died",
    Code.BRANDING_FAILED: "the watermark could not be applied",
    Code.COMMIT_CONFLICT: "the output holds other bytes",
    Code.COMMIT_REFUSED: "the output cannot be written",
    Code.COMMIT_CORRUPT: "the bytes and their digest disagree",
}


# How a job's error ends if it was a MemoryError.
LACK_OF_MEMORY = "needs more memory than a job may use"


def how_to_install(extra: str) -> str:
    """nextpdf is not on PyPI, where its name would install nothing, or a stranger's package."""
    return (
        f"Install the extra nextpdf-cli[{extra}]: in nextpdf's source folder, type pip install '.[{extra}]'"
    )


class JobError(Exception):
    """One job cannot be done. The detail may quote its data, so only its dead letter keeps it."""

    def __init__(self, code: Code, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class CommandError(Exception):
    """Ends a command. The message says what happened and what to do, and holds no job's data."""

    exit_code = 1


class UsageError(CommandError):
    """Wrong usage or settings; nothing was done."""

    exit_code = 2


class Stop(CommandError):
    """A fault of the surroundings, which would hit every job: stop, resumably, and blame none."""

    exit_code = 4


class StorageStop(Stop):
    """Storage would not take, or answer for, the job at this offset."""

    def __init__(self, offset: int, cause: Stop) -> None:
        super().__init__(
            f"The job at offset {offset} could not be committed: {str(cause).removesuffix('.')}."
        )
        self.offset = offset


class RunLocked(CommandError):
    """Another process holds the run, or the outbox."""

    exit_code = 5


class WrongInput(CommandError):
    """The input or target is not the one that the run began with."""

    exit_code = 6


class Interrupted(BaseException):
    """SIGINT or SIGTERM arrived. Like KeyboardInterrupt, no handler of ordinary errors swallows it."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number
        self.exit_code = 128 + signal_number
