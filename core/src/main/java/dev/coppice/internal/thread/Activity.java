package dev.coppice.internal.thread;

import dev.coppice.internal.util.Log;
import org.jspecify.annotations.Nullable;

/** What a thread is waiting for, in words that are safe to show: never a URL, a parameter or SQL. */
public interface Activity {

    /** One of a few fixed words, such as {@code limit} or {@code sql}. */
    String kind();

    /** The name of the limit, pool, channel or task, if there is one. */
    default @Nullable String subject() {
        return null;
    }

    /** Returns false for a gate, a covered call or a task of the same tree, which report their own effects. */
    default boolean mayHideEffects() {
        return true;
    }

    default String describe() {
        String subject = subject();
        return subject == null || subject.equals(kind()) ? kind() : kind() + " '" + Log.printable(subject) + "'";
    }
}
