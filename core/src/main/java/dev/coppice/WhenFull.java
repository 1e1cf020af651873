package dev.coppice;

/** What a pool does with a job when all its threads are busy and its queue is full. Later releases may add more. */
public enum WhenFull {
    /** Throw {@link OverloadedException} at once. */
    REFUSE,
    /** Make the submitter wait for room, until it or the job is cancelled or runs out of time. */
    WAIT
}
