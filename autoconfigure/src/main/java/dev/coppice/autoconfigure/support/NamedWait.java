package dev.coppice.autoconfigure.support;

import dev.coppice.Body;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Leaf;
import org.jspecify.annotations.Nullable;

/**
 * A call that shows in its tree and its root's profile, and that its library cannot stop. An interrupt still reaches it
 * in a safe wait. Its integration reports its effects.
 */
public record NamedWait(String kind, @Nullable String subject) implements Leaf {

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
