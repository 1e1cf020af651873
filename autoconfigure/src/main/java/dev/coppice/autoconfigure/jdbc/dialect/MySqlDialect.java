package dev.coppice.autoconfigure.jdbc.dialect;

import dev.coppice.autoconfigure.jdbc.call.CallKind;

/** MySQL's Connector/J, through JDBC alone. */
final class MySqlDialect extends Dialect {

    static final Dialect INSTANCE = new MySqlDialect();

    /** Its cancel does nothing unless a statement is executing, and may stop only one statement of a batch. */
    @Override
    public long worthWaitingFor(CallKind kind) {
        return kind == CallKind.QUERY ? Long.MAX_VALUE : BRIEFLY;
    }

    /** A {@code SLEEP} that is killed returns 1, and a {@code GET_LOCK} returns null. */
    @Override
    public boolean mayHideACancel() {
        return true;
    }

    @Override
    public boolean buffersResults() {
        return true;
    }
}
