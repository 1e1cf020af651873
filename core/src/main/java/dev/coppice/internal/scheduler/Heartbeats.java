package dev.coppice.internal.scheduler;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets virtual threads tell the watchdog which of the JDK's carriers still switch threads, so that it need not pause
 * the JVM to find that out. Unless the watchdog is listening, a heartbeat is one read.
 */
public final class Heartbeats {
    private static final long SEVERAL = -1;

    /** By carrier's name, the id of the one thread that was heard from, or {@link #SEVERAL}. */
    private volatile @Nullable Map<String, Long> heard;

    /** Called by a thread that starts a root or a task. Only its description, which ends in it, names its carrier. */
    public void beat() {
        Thread self = Thread.currentThread();
        if (heard instanceof Map<String, Long> carriers && self.isVirtual()) {
            String description = self.toString();
            carriers.merge(description.substring(description.lastIndexOf('@') + 1), self.threadId(),
                    (earlier, now) -> earlier.equals(now) ? earlier : Long.valueOf(SEVERAL));
        }
    }

    public void listen() {
        heard = new ConcurrentHashMap<>();
    }

    /**
     * Stops listening, and returns the names of the carriers that have run more than one thread; or null if it did not
     * listen. One thread can open scope after scope without ever yielding.
     */
    public @Nullable Set<String> stop() {
        if (!(heard instanceof Map<String, Long> carriers)) {
            return null;
        }
        heard = null;
        return carriers.entrySet().stream().filter(carrier -> carrier.getValue() == SEVERAL).map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }
}
