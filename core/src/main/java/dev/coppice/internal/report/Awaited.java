package dev.coppice.internal.report;

import dev.coppice.internal.thread.Activity;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A gate or a sort of leaf, as a profile names it. */
public record Awaited(String kind, @Nullable String subject) implements Activity {

    /** How many a tree or a profile tells apart. */
    static final int MAX = 16;

    static final Awaited OTHER = new Awaited("other", null);

    public static Awaited of(Activity activity) {
        return new Awaited(activity.kind(), activity.subject());
    }

    boolean is(String otherKind, @Nullable String otherSubject) {
        return kind.equals(otherKind) && Objects.equals(subject, otherSubject);
    }
}
