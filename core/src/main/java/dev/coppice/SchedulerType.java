package dev.coppice;

/** What carries a runtime's virtual threads. Later releases may add more. */
public enum SchedulerType {
    /** {@link #COPPICE} where the application has opened {@code java.lang}, otherwise {@link #JDK}. */
    AUTO,
    /**
     * Coppice's work-stealing scheduler. It needs {@code --add-opens java.base/java.lang=ALL-UNNAMED}. Unlike
     * {@link #AUTO}, it also carries the JVM's socket pollers, and may run a scope's task on the thread of one that has
     * ended, with its thread-locals cleared.
     */
    COPPICE,
    /** The JDK's carrier pool, which the whole JVM shares. It needs no flag. */
    JDK
}
