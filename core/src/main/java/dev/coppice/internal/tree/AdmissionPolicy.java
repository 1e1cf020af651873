package dev.coppice.internal.tree;

/** Decides whether a root may start under overload. */
public interface AdmissionPolicy {
    /** Gives the root of {@code node}, which the calling thread runs, a ticket, or throws. */
    void admit(Node node, String route, boolean repeatable);

    /** What an admitted root holds. */
    interface Ticket {
        /** Returns true if its client can safely try again, so that it may be shed midway. */
        boolean isRepeatable();

        /** Gives back all that it holds. */
        void release();

        /** The root has ended. */
        void close();
    }
}
