package dev.coppice.autoconfigure.jdbc;

import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import org.jspecify.annotations.Nullable;

/**
 * What follows from one connection's writes. A tree that may have written is not shed: its client would try again, and
 * write twice. And a write in a shield is a finding if its transaction ends outside: it was meant to last, but a
 * cancellation would roll it back with the rest.
 */
final class Writes {

    private static final String SELECT = "select";

    private @Nullable Caller shield;

    /** Anything that does not start with {@code select} is taken for a write. */
    void noteSql(@Nullable Caller caller, @Nullable Object sql) {
        if (caller != null && sql instanceof String text
                && !text.stripLeading().regionMatches(true, 0, SELECT, 0, SELECT.length())) {
            noteWrite(caller);
        }
    }

    void noteWrite(@Nullable Caller caller) {
        if (caller != null) {
            caller.spareFromShedding();
            shield = shield == null ? caller.shield() : shield;
        }
    }

    /** The transaction is committed or rolled back by {@code caller}. */
    void noteEnd(@Nullable Caller caller) {
        if (shield != null && caller != null && caller.shield() == null) {
            caller.report(new Finding(Finding.Type.SHIELD_IN_TRANSACTION, shield.path(),
                    "It wrote in a transaction that ended outside it. A cancellation rolls that back, shield or not.",
                    "Put the shield around the whole transaction, or begin one inside it with REQUIRES_NEW."));
        }
    }

    void forget() {
        shield = null;
    }
}
