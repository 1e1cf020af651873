package dev.coppice.internal.watchdog;

import dev.coppice.internal.scheduler.Heartbeats;
import dev.coppice.internal.scheduler.MountedThread;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Tells runs apart on the JDK's carriers, which do not count them, by the thread that is mounted. Asking for that
 * pauses the JVM. So it asks only about carriers that stay busy and send no {@linkplain Heartbeats heartbeat}, and
 * rests while there is nothing new to learn: no run looks long, and the scheduler takes new work or runs nothing but
 * known stalls. For the watchdog's thread only.
 */
final class CarrierSightings {

    static final long REST = TimeUnit.MILLISECONDS.toNanos(500);

    private final Function<Set<Thread>, Map<Thread, MountedThread>> jvm;
    private final Heartbeats heartbeats;
    private Set<Thread> wereBusy = Set.of();
    private Map<Thread, Long> seen = new HashMap<>();
    private long lastSteals;
    private long restsUntil;
    /** Whether the next look must ask, to learn if a run goes on. */
    private boolean following;

    CarrierSightings(Function<Set<Thread>, Map<Thread, MountedThread>> jvm, Heartbeats heartbeats) {
        this.heartbeats = heartbeats;
        this.jvm = jvm;
    }

    /**
     * The id of the thread on each carrier that is worth watching.
     *
     * @param stalled the carriers whose runs are known to be stalls; during a rest, one lasts until its carrier parks
     * @param steals moves whenever a carrier takes work that it did not queue itself
     */
    Map<Thread, Long> look(long now, Set<Thread> busy, Set<Thread> stalled, long steals) {
        boolean staysBusy = !Collections.disjoint(busy, wereBusy);
        boolean resting = !following && now < restsUntil && (steals != lastSteals || stalled.containsAll(busy));
        boolean asks = staysBusy && !resting;
        Set<String> silent = heartbeats.stop();
        if (asks && !following && steals != lastSteals && stalled.isEmpty()) {
            if (silent == null) {
                heartbeats.listen(busy);
                asks = false;
            } else if (busy.stream().filter(wereBusy::contains).map(Thread::getName).noneMatch(silent::contains)) {
                restsUntil = now + REST;
                asks = false;
            }
        }
        wereBusy = busy;
        lastSteals = steals;
        if (asks) {
            ask(busy, stalled);
            restsUntil = now + REST;
        } else {
            following = false;
            seen.keySet().removeIf(carrier -> !busy.contains(carrier) || !stalled.contains(carrier));
        }
        return Map.copyOf(seen);
    }

    private void ask(Set<Thread> busy, Set<Thread> stalled) {
        Map<Thread, Long> before = seen;
        seen = new HashMap<>();
        jvm.apply(busy).forEach((carrier, thread) -> seen.put(carrier, thread.id()));
        following = !following || seen.entrySet().stream()
                .anyMatch(run -> !stalled.contains(run.getKey()) && run.getValue().equals(before.get(run.getKey())));
    }
}
