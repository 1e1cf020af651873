package dev.coppice;

/** Why work was cancelled. Later releases may add more. */
public enum CancelCause {
    /** Somebody cancelled the task or one of its ancestors, or it lost a race. */
    REQUESTED,
    /** Its deadline passed, or an ancestor's did. */
    DEADLINE,
    /** Another task of an enclosing scope failed, or that scope's body did. */
    SIBLING_FAILED,
    /** Code outside Coppice interrupted the thread. */
    INTERRUPTED,
    /** The runtime is shutting down, and the time to drain is over. */
    SHUTDOWN
}
