package dev.coppice.autoconfigure.jdbc;

/** What a call asks of the server, which decides how a cancellation treats it. Each is aborted as a last resort. */
enum CallKind {
    /** New work. It is refused after the grace, and cancelled. */
    QUERY,
    /** A query that is many statements, which some drivers cannot cancel as one. */
    BATCH,
    /** More of a result. It is treated as a query, but has little grace unless the result is itself cleanup. */
    READ,
    /** Giving up a result, which a driver may read to its end. It is cancelled, and never refused. */
    DISCARD,
    /** A begin, a rollback, a close or a setting. It is neither refused nor cancelled. */
    HOUSEKEEPING;

    boolean mayBeRefused() {
        return executes() || this == READ;
    }

    boolean executes() {
        return this == QUERY || this == BATCH;
    }
}
