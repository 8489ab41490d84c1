"""The database's format. Migration n takes version n to n + 1, and a released one is never edited.

Times are milliseconds since the epoch. A job id is JSON text, so that 7 and "7" stay apart. A position
orders outcomes across runs, so that a redrive can tell which job came later.
"""

APPLICATION_ID = int.from_bytes(b"npdf")

MIGRATIONS = (
    """
    CREATE TABLE folder (secret BLOB NOT NULL, next_position INTEGER NOT NULL);

    CREATE TABLE targets (id INTEGER PRIMARY KEY, identity BLOB NOT NULL UNIQUE);

    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run_id TEXT NOT NULL UNIQUE,
        target INTEGER NOT NULL,
        spools TEXT NOT NULL,
        settings TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'running',
        committed_offset INTEGER NOT NULL DEFAULT 0,
        committed_hash BLOB NOT NULL DEFAULT x'',
        furthest_offset INTEGER NOT NULL DEFAULT 0,
        furthest_hash BLOB NOT NULL DEFAULT x'',
        committed INTEGER NOT NULL DEFAULT 0,
        skipped INTEGER NOT NULL DEFAULT 0,
        dead_lettered INTEGER NOT NULL DEFAULT 0,
        created_at INTEGER NOT NULL,
        updated_at INTEGER NOT NULL
    );

    CREATE TABLE outcomes (
        run INTEGER NOT NULL,
        source_offset INTEGER NOT NULL,
        status TEXT NOT NULL,
        job_id TEXT,
        tenant TEXT NOT NULL,
        document TEXT NOT NULL,
        object TEXT,
        PRIMARY KEY (run, source_offset)
    ) WITHOUT ROWID;

    CREATE TABLE marks (
        id BLOB PRIMARY KEY,
        fingerprint BLOB NOT NULL,
        marked_at INTEGER NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE receipts (
        target INTEGER NOT NULL,
        object TEXT NOT NULL,
        sha256 BLOB NOT NULL,
        position INTEGER NOT NULL,
        committed_at INTEGER NOT NULL,
        PRIMARY KEY (target, object)
    ) WITHOUT ROWID;

    CREATE TABLE journal (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL,
        source_offset INTEGER NOT NULL,
        target INTEGER NOT NULL,
        mark BLOB NOT NULL,
        object TEXT NOT NULL,
        idempotency_key TEXT NOT NULL,
        fingerprint BLOB NOT NULL,
        sha256 TEXT NOT NULL,
        size_bytes INTEGER NOT NULL,
        page_count INTEGER NOT NULL
    );

    CREATE TABLE dead_letters (
        run INTEGER NOT NULL,
        source_offset INTEGER NOT NULL,
        target INTEGER NOT NULL,
        position INTEGER NOT NULL,
        job_id TEXT,
        tenant TEXT NOT NULL,
        object TEXT,
        idempotency_key TEXT NOT NULL,
        attempts INTEGER NOT NULL,
        code TEXT NOT NULL,
        detail TEXT NOT NULL,
        failed_at INTEGER NOT NULL,
        spool BLOB NOT NULL,
        line_number INTEGER NOT NULL,
        overlong INTEGER NOT NULL,
        line BLOB NOT NULL,
        UNIQUE (run, source_offset)
    );
    CREATE INDEX dead_letters_by_object ON dead_letters (target, object);

    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run INTEGER NOT NULL,
        occurred_at INTEGER NOT NULL,
        delivered_at INTEGER,
        body BLOB NOT NULL
    );
    CREATE INDEX pending_events ON events (id) WHERE delivered_at IS NULL;
    """,
)

FORMAT_VERSION = len(MIGRATIONS)
