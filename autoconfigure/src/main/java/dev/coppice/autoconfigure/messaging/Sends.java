package dev.coppice.autoconfigure.messaging;

import dev.coppice.Priority;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a send to a broker an effect, and says what its message carries. Each broker's integration names its wait. */
public final class Sends {

    private Sends() {}

    /** Call it on the sender's thread, before the send. */
    public static void begin(String broker) {
        if (Caller.current() instanceof Caller caller) {
            CancelPoint.before(CancelPoint.Kind.BROKER, broker);
            caller.beginEffect("a send to " + broker);
        }
    }

    /** Returns true if messages carry a {@link CallContext}: if the kind of broker is listed, or all of its servers. */
    public static boolean areListed(Propagation propagation, String kind, Supplier<List<String>> servers) {
        return propagation.sends() && (propagation.sendsTo(kind) || areAllListed(propagation, servers.get()));
    }

    private static boolean areAllListed(Propagation propagation, List<String> servers) {
        return !servers.isEmpty() && servers.stream().allMatch(propagation::sendsTo);
    }

    /** Returns the context of a message that the calling thread sends, or null if there is nothing to say. */
    public static @Nullable String context() {
        return Caller.current() instanceof Caller caller
                && (caller.priority() != Priority.NORMAL || caller.tenant() != null)
                ? new CallContext(caller.priority(), null, caller.tenant(), false).format() : null;
    }
}
