package dev.coppice.autoconfigure.jdbc.call;

/** What a call asks of the server, which decides how a cancellation treats it. Each is aborted as a last resort. */
public enum CallKind {
    /** New work. It is refused after the grace, and cancelled. */
    QUERY,
    /** A query that is many statements, which some drivers cannot cancel as one. */
    BATCH,
    /** A question about a statement, or a value for it. It is treated as a query, but executes nothing. */
    DESCRIBE,
    /** More of a result. It is treated as a query, but has little grace unless the result is itself cleanup. */
    READ,
    /** Preparing a statement, or closing a result, which a driver may read to its end. It is never refused. */
    OPEN_OR_CLOSE,
    /** A begin, a rollback, a setting, or the return of the connection. It is neither refused nor cancelled. */
    HOUSEKEEPING;

    public boolean mayBeRefused() {
        return this != OPEN_OR_CLOSE && this != HOUSEKEEPING;
    }

    public boolean executes() {
        return this == QUERY || this == BATCH;
    }
}
