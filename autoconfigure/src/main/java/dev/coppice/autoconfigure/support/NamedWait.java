package dev.coppice.autoconfigure.support;

import dev.coppice.Body;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Leaf;
import org.jspecify.annotations.Nullable;

/**
 * A call that shows in its tree and its root's profile, and that its library cannot stop. An interrupt still reaches it
 * in a safe wait. Its integration reports its effects.
 */
public record NamedWait(String kind, @Nullable String subject, boolean isTimed) implements Leaf {

    public NamedWait(String kind, @Nullable String subject) {
        this(kind, subject, true);
    }

    /** Returns the wait of a subscription. It is not timed, so a stream that is idle in it does not look stalled. */
    public NamedWait forNews() {
        return new NamedWait(kind, subject, false);
    }

    public <T extends @Nullable Object, X extends Throwable> T around(Body<T, X> call) throws X {
        if (!(Caller.current() instanceof Caller caller)) {
            return call.call();
        }
        T result = caller.<T, X>call(this, call);
        caller.throwIfJustCut();
        return result;
    }

    @Override
    public boolean reportsEffects() {
        return true;
    }

    @Override
    public void cancel() {
        // It is left to end.
    }

    @Override
    public boolean wasStopped() {
        return false;
    }
}
