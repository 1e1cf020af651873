package dev.coppice.internal.report;

import dev.coppice.snapshot.RootCounts;
import dev.coppice.spi.RuntimeListener;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;

/** A runtime's profiles, for a bounded number of kinds and of names. Racing threads can add a few more. */
public final class Profiles {
    /** The kind of root tasks. */
    public static final String TASK = "task";

    /** Besides that of root tasks. */
    private static final int MAX_KINDS = 50;
    private static final int MAX_NAMES = 500;
    private static final String OTHER = "other";

    private final Map<String, OfKind> byKind = new ConcurrentHashMap<>();
    private final Queue<Profile> all = new ConcurrentLinkedQueue<>();
    private final RuntimeListeners listeners;

    public Profiles(RuntimeListeners listeners) {
        this.listeners = listeners;
        ofKind(TASK);
    }

    private OfKind ofKind(String kind) {
        return byKind.get(kind) instanceof OfKind known
                ? known : byKind.computeIfAbsent(byKind.size() <= MAX_KINDS ? kind : OTHER, OfKind::new);
    }

    /** Counts a root scope. Those that have not ended in a profile are live. */
    public void countBegun(String kind) {
        OfKind group = ofKind(kind);
        if (!group.hasScopes) {
            group.hasScopes = true;
            listeners.tell(listener -> listener.rootKindAdded(group.kind));
        }
        group.begun.increment();
    }

    public Profile of(String kind, String name) {
        OfKind group = ofKind(kind);
        return group.byName.get(name) instanceof Profile known ? known : add(group, name);
    }

    private Profile add(OfKind group, String name) {
        String counted = group.byName.size() < MAX_NAMES || group.byName.containsKey(name) ? name : OTHER;
        if (group.byName.get(counted) instanceof Profile known) {
            return known;
        }
        Profile made = new Profile(group.kind, counted, listeners);
        if (group.byName.putIfAbsent(counted, made) instanceof Profile rival) {
            return rival;
        }
        all.add(made);
        listeners.tell(made::announce);
        return made;
    }

    public Iterable<Profile> all() {
        return all;
    }

    /** Returns how many roots have ended. */
    public long ended() {
        return all.stream().mapToLong(Profile::ended).sum();
    }

    /** Returns true if a root scope of that kind has begun. */
    public boolean hasSeen(String kind) {
        return byKind.get(kind) instanceof OfKind group && group.hasScopes;
    }

    /** Returns the sums of the profiles, for each kind of root scope. */
    public Map<String, RootCounts> rootCounts() {
        Map<String, RootCounts> counts = new TreeMap<>();
        byKind.values().stream().filter(group -> group.hasScopes).forEach(group -> counts.put(group.kind, group.sum()));
        return Collections.unmodifiableMap(counts);
    }

    public void announce(RuntimeListener listener) {
        byKind.keySet().stream().filter(this::hasSeen).forEach(listener::rootKindAdded);
        all.forEach(profile -> profile.announce(listener));
    }

    private static final class OfKind {
        final String kind;
        final Map<String, Profile> byName = new ConcurrentHashMap<>();
        final LongAdder begun = new LongAdder();
        volatile boolean hasScopes;

        OfKind(String kind) {
            this.kind = kind;
        }

        /** Reads the ends before the beginnings, so that no live root is missed. */
        RootCounts sum() {
            long succeeded = count(RootEnd.Outcome.SUCCEEDED);
            long failed = count(RootEnd.Outcome.FAILED) + count(RootEnd.Outcome.REFUSED);
            long timedOut = count(RootEnd.Outcome.TIMED_OUT);
            long cancelled = count(RootEnd.Outcome.CANCELLED);
            Duration time = byName.values().stream().map(Profile::totalTime).reduce(Duration.ZERO, Duration::plus);
            long live = Math.max(0, begun.sum() - succeeded - failed - timedOut - cancelled);
            return new RootCounts(live, succeeded, failed, timedOut, cancelled, time);
        }

        private long count(RootEnd.Outcome outcome) {
            return byName.values().stream().mapToLong(profile -> profile.count(outcome)).sum();
        }
    }
}
