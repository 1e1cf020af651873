package dev.coppice.autoconfigure.jdbc;

import dev.coppice.spi.Caller;
import org.jspecify.annotations.Nullable;

/** Keeps a tree that may have written from being shed: its client would try again, and write twice. */
final class Writes {

    private static final String SELECT = "select";

    private Writes() {}

    /** Anything that does not start with {@code select} is taken for a write. */
    static void noteSql(@Nullable Caller caller, @Nullable Object sql) {
        if (caller != null && sql instanceof String text
                && !text.stripLeading().regionMatches(true, 0, SELECT, 0, SELECT.length())) {
            caller.spareFromShedding();
        }
    }

    static void noteWrite(@Nullable Caller caller) {
        if (caller != null) {
            caller.spareFromShedding();
        }
    }
}
