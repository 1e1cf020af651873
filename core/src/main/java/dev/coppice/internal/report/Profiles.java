package dev.coppice.internal.report;

import dev.coppice.spi.RuntimeListener;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A runtime's profiles, for a bounded number of kinds and of names. Racing threads can add a few more. */
public final class Profiles {

    /** The kind of root tasks. */
    public static final String TASK = "task";

    private static final int MAX_KINDS = 50;
    private static final int MAX_NAMES = 500;
    private static final String OTHER = "other";

    private final Map<String, Map<String, Profile>> byKind = new ConcurrentHashMap<>();
    private final Queue<Profile> all = new ConcurrentLinkedQueue<>();
    private final RuntimeListeners listeners;

    public Profiles(RuntimeListeners listeners) {
        this.listeners = listeners;
    }

    public Profile of(String kind, String name) {
        Map<String, Profile> byName = byKind.get(kind);
        return byName != null && byName.get(name) instanceof Profile known
                ? known : add(byName != null || byKind.size() < MAX_KINDS ? kind : OTHER, name);
    }

    private Profile add(String kind, String name) {
        Map<String, Profile> byName = byKind.computeIfAbsent(kind, _ -> new ConcurrentHashMap<>());
        String counted = byName.size() < MAX_NAMES || byName.containsKey(name) ? name : OTHER;
        if (byName.get(counted) instanceof Profile known) {
            return known;
        }
        Profile made = new Profile(kind, counted, listeners);
        if (byName.putIfAbsent(counted, made) instanceof Profile rival) {
            return rival;
        }
        all.add(made);
        listeners.tell(made::announce);
        return made;
    }

    public Iterable<Profile> all() {
        return all;
    }

    public void announce(RuntimeListener listener) {
        all.forEach(profile -> profile.announce(listener));
    }
}
