package dev.coppice.internal.scheduler;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets virtual threads tell the watchdog which of the JDK's carriers still switch threads, so that it need not pause
 * the JVM to find that out. A carrier has to run two, because one thread can open scope after scope without ever
 * yielding. Unless the watchdog is still waiting for a carrier, a heartbeat only reads.
 */
public final class Heartbeats {
    private static final long NO_THREAD = -1;

    /** The carriers that have yet to run a second thread, by name, each with the id of its first. */
    private volatile @Nullable Map<String, Long> awaited;

    /** Called by a thread that starts a root or a task. Only its description, which ends in it, names its carrier. */
    public void beat() {
        Thread self = Thread.currentThread();
        if (awaited instanceof Map<String, Long> carriers && !carriers.isEmpty() && self.isVirtual()) {
            String description = self.toString();
            hear(description.substring(description.lastIndexOf('@') + 1), self.threadId());
        }
    }

    /** Notes that a carrier runs the thread with that id. */
    public void hear(String carrier, long id) {
        if (awaited instanceof Map<String, Long> carriers) {
            carriers.computeIfPresent(carrier, (_, first) -> first == NO_THREAD || first == id ? id : null);
        }
    }

    public void listen(Set<Thread> carriers) {
        awaited = carriers.stream().map(Thread::getName).distinct()
                .collect(Collectors.toConcurrentMap(name -> name, _ -> NO_THREAD));
    }

    /** Stops listening. Returns the names of the carriers that did not switch threads, or null if it was not on. */
    public @Nullable Set<String> stop() {
        if (!(awaited instanceof Map<String, Long> carriers)) {
            return null;
        }
        awaited = null;
        return Set.copyOf(carriers.keySet());
    }
}
