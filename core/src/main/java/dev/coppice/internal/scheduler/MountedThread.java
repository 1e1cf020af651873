package dev.coppice.internal.scheduler;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The virtual thread that a carrier is running. */
public record MountedThread(long id, String name) {

    /**
     * Asking for a frame makes the JVM stop its threads. Asked for none, it reads a carrier's stack while that changes,
     * and can crash (JDK-8392031).
     */
    private static final int FRAMES = 1;

    /**
     * Asks the JVM, which names the mounted thread as the owner of what its carrier waits for. That takes a safepoint,
     * so ask seldom, and about all carriers at once.
     */
    public static Map<Thread, MountedThread> on(Collection<Thread> carriers) {
        if (carriers.isEmpty()) {
            return Map.of();
        }
        List<Thread> asked = List.copyOf(carriers);
        ThreadInfo[] answers = ManagementFactory.getThreadMXBean()
                .getThreadInfo(asked.stream().mapToLong(Thread::threadId).toArray(), FRAMES);
        Map<Thread, MountedThread> mounted = new HashMap<>();
        for (int i = 0; i < answers.length; i++) {
            ThreadInfo info = answers[i];
            if (info != null && info.getLockOwnerId() >= 0 && info.getLockInfo() != null
                    && info.getLockInfo().getClassName().equals("java.lang.VirtualThread")) {
                String name = Objects.requireNonNullElse(info.getLockOwnerName(), "");
                mounted.put(asked.get(i), new MountedThread(info.getLockOwnerId(), name));
            }
        }
        return mounted;
    }
}
