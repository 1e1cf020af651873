package dev.coppice.internal.util;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One wait, at which the test kit may cancel the caller. Unless a test is running, {@link #before} is one read of a
 * field, and the other methods are empty.
 */
public class CancelPoint {

    /** A wait that nobody observes. */
    public static final CancelPoint NONE = new CancelPoint();

    private static volatile @Nullable Observer observer;

    protected CancelPoint() {}

    /** Sets the one observer of this JVM, or removes it. */
    public static void observeWith(@Nullable Observer next) {
        observer = next;
    }

    /**
     * Call it before the wait looks at its caller's cancellation.
     *
     * @param subject what it waits for. Only a test's failure shows it.
     */
    public static CancelPoint before(Kind kind, @Nullable String subject) {
        Observer current = observer;
        return current == null ? NONE : current.before(kind, subject);
    }

    /** The caller has answered its client, so a cancellation that it has caught is not swallowed. */
    public static void noteHandled() {
        if (observer instanceof Observer current) {
            current.noteHandled();
        }
    }

    /** Returns true if the caller has been cancelled here, in which case the wait must fail as a cancelled one does. */
    public boolean during() {
        return false;
    }

    /** The wait has succeeded. */
    public void after() {}

    /** The wait has given the caller something that it must close. */
    public void acquired(AutoCloseable resource, BooleanSupplier isReleased) {}

    /** The sorts of wait. */
    public enum Kind {
        CHECKPOINT, IS_CANCELLED, SPAWN, JOIN, SLEEP, LIMIT, SEND, RECEIVE, SELECT, WATCH, TOKEN, CONNECTION, SQL,
        COMMIT, HTTP, GRPC, REDIS, MONGODB, BROKER, LEAF
    }

    /** What is told of each wait, on the thread that waits. */
    public interface Observer {

        CancelPoint before(Kind kind, @Nullable String subject);

        void noteHandled();
    }
}
