package dev.coppice.autoconfigure.messaging;

import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;

/** Makes a send to a broker an effect. Each broker's integration names its wait. */
public final class Sends {

    private Sends() {}

    /** Call it on the sender's thread, before the send. */
    public static void begin(String broker) {
        if (Caller.current() instanceof Caller caller) {
            CancelPoint.before(CancelPoint.Kind.BROKER, broker);
            caller.beginEffect("a send to " + broker);
        }
    }
}
