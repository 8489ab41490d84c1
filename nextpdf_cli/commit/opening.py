"""From a target to its store. A cloud SDK is imported only for a target that needs it."""

from nextpdf_cli.commit.folder import FolderStore
from nextpdf_cli.commit.memory import MemoryStore
from nextpdf_cli.commit.store import Store, StoreOptions
from nextpdf_cli.commit.target import Target
from nextpdf_cli.errors import UsageError


def open_store(target: Target, options: StoreOptions) -> Store:
    """Writes nothing: `prepare` does."""
    if target.scheme in ("s3", "gs"):
        raise UsageError(f"{target.scheme}:// targets are not supported.")
    if options != StoreOptions():
        raise UsageError("--storage-class, --sse and --kms-key apply only to a bucket. Leave them out.")
    return FolderStore(target.container) if target.scheme == "file" else MemoryStore()
