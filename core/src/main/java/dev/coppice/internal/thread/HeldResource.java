package dev.coppice.internal.thread;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A permit or pool thread that a piece of code holds, linked to those held further out. A task inherits its spawner's
 * chain, which is how a nested request is told from an unrelated one.
 */
public class HeldResource {

    private static final VarHandle RELEASED = releasedHandle();

    protected final Object resource;
    /** Plain: it only ever moves past released ones, so a stale read is as good. */
    private @Nullable HeldResource outer;
    /** Plain: a child that reads it late is refused where it could have waited, which it had to expect anyway. */
    private boolean released;

    public HeldResource(Object resource) {
        this.resource = resource;
    }

    private static VarHandle releasedHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(HeldResource.class, "released", boolean.class);
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(impossible.getMessage(), impossible);
        }
    }

    /** Makes this the innermost link of {@code chain}. Call it once, before anybody else sees the result. */
    public final HeldResource within(@Nullable HeldResource chain) {
        if (chain == null) {
            return this;
        }
        outer = chain;
        // Tasks that spawn their successors would otherwise grow the chain without end.
        for (HeldResource kept = this; kept != null; ) {
            HeldResource next = kept.outer;
            while (next != null && next.released) {
                next = next.outer;
            }
            kept.outer = next;
            kept = next;
        }
        return this;
    }

    public final void markReleased() {
        released = true;
    }

    /** Says whether this call was the first, of any thread's. */
    protected final boolean tryMarkReleased() {
        return RELEASED.compareAndSet(this, false, true);
    }

    public final Object resource() {
        return resource;
    }

    /** Visits the links that have not been released. */
    public static void forEach(@Nullable HeldResource chain, Consumer<HeldResource> action) {
        for (HeldResource held = chain; held != null; held = held.outer) {
            if (!held.released) {
                action.accept(held);
            }
        }
    }

    public static boolean anyMatch(@Nullable HeldResource chain, Predicate<Object> wanted) {
        for (HeldResource held = chain; held != null; held = held.outer) {
            if (!held.released && wanted.test(held.resource)) {
                return true;
            }
        }
        return false;
    }

    public static boolean includes(@Nullable HeldResource chain, Object resource) {
        return chain != null && anyMatch(chain, held -> held == resource);
    }
}
