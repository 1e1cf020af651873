package dev.coppice.internal.scheduler;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets virtual threads tell the watchdog which of the JDK's carriers still start new work, so that it need not pause
 * the JVM to find that out. Unless the watchdog is listening, a heartbeat is one read.
 */
public final class Heartbeats {
    private volatile @Nullable Set<String> heard;

    /** Called by a thread that starts a root or a task. Only its description, which ends in it, names its carrier. */
    public void beat() {
        if (heard instanceof Set<String> carriers && Thread.currentThread().isVirtual()) {
            String self = Thread.currentThread().toString();
            carriers.add(self.substring(self.lastIndexOf('@') + 1));
        }
    }

    public void listen() {
        heard = ConcurrentHashMap.newKeySet();
    }

    /** Stops listening, and returns the names of the carriers that were heard from; or null if it did not listen. */
    public @Nullable Set<String> stop() {
        Set<String> carriers = heard;
        if (carriers != null) {
            heard = null;
        }
        return carriers;
    }
}
