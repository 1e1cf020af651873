package dev.coppice;

/** What carries a runtime's virtual threads. Later releases may add more. */
public enum SchedulerType {
    /** {@link #JDK}, which changes nothing about the rest of the JVM. */
    AUTO,
    /**
     * Coppice's work-stealing scheduler. It needs {@code --add-opens java.base/java.lang=ALL-UNNAMED}. It also
     * carries the JVM's socket pollers, and may run a scope's task on the thread of one that has ended, with
     * its thread-locals cleared.
     */
    COPPICE,
    /** The JDK's carrier pool, which the whole JVM shares. It needs no flag. */
    JDK
}
