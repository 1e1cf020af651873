package dev.coppice.internal.tree;

import dev.coppice.spi.Caller;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/** Decides whether a root may start under overload. */
public interface AdmissionPolicy {
    /** Gives the root of {@code node}, which the calling thread runs, a ticket, or throws. */
    void admit(Node node, String route, boolean repeatable);

    /** What an admitted root holds. */
    interface Ticket {
        /** Returns what stands for its route. */
        Object route();

        /** Returns true if its client can safely try again, so that it may be shed midway. */
        boolean isRepeatable();

        /** Returns true if it may be shed midway all the same, wherever its deadline could cut it. */
        boolean isLeftToTheGates();

        /** See {@link Caller#enterHost}. The calling thread runs {@code node}, which works for this root. */
        @Nullable Permit enterHost(Node node, String host);

        /** It has spent that long in a call whose queue a limit or its host sees to. */
        void noteLimitedCall(long nanos);

        /** Its thread has left. */
        void release();

        /** It goes on, but as a stream or a long poll, which does not count as in flight. */
        void endCall(Permit.Outcome outcome);

        /** The root has ended: as {@code FAILED} only if the service's own deadline has cut it. */
        void close(Permit.Outcome outcome, long now);
    }
}
