package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.report.Profile;
import dev.coppice.internal.report.Profiles;
import dev.coppice.snapshot.RootProfile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The profiles and the gates at each of the last samples, from which recent figures are differences. The watchdog
 * writes; anybody may read. A reader takes the samples before it reads the present, so no difference is negative.
 */
final class History {

    /** Two windows, so that the beginning of some trouble is known for as long as its end is a finding. */
    private static final int KEPT = 2 * WatchSettings.SAMPLES;

    private final Profiles profiles;
    private final WatchSettings settings;
    private final long began;
    private volatile List<Sample> samples;

    History(Profiles profiles, WatchSettings settings) {
        this.profiles = profiles;
        this.settings = settings;
        this.began = settings.now();
        this.samples = List.of(new Sample(began, Map.of(), Map.of(), Map.of()));
    }

    void sample(long now, List<Bound> bounds) {
        Sample last = samples.getLast();
        Sample next = new Sample(now, new HashMap<>(), new HashMap<>(), new HashMap<>());
        for (Profile profile : profiles.all()) {
            next.profiles.put(profile, profile.read(last.of(profile)));
        }
        // The holds of an idle service are those of its health checks.
        boolean idle = next.profiles.equals(last.profiles);
        for (Bound bound : bounds) {
            if (bound instanceof PermitGate gate) {
                Traffic traffic = Traffic.of(gate, now);
                next.gates.put(gate, traffic);
                next.usual.put(gate, idle || traffic.showsTroubleSince(last.of(gate))
                        ? last.usualAt(gate) : last.usualAt(gate).plus(traffic.since(last.of(gate))));
            }
        }
        List<Sample> kept = new ArrayList<>(samples);
        kept.add(next);
        samples = List.copyOf(kept.subList(Math.max(0, kept.size() - KEPT), kept.size()));
    }

    private Sample startOfWindow() {
        List<Sample> kept = samples;
        return kept.get(Math.max(0, kept.size() - WatchSettings.SAMPLES));
    }

    /** Those with most recent time first. */
    List<RootProfile> profiles() {
        return profilesSince(startOfWindow());
    }

    /** Returns a source of profiles whose recent figures go back to the start of the present window, for good. */
    Supplier<List<RootProfile>> profilesFromThisWindow() {
        Sample first = startOfWindow();
        return () -> profilesSince(first);
    }

    private List<RootProfile> profilesSince(Sample first) {
        long now = settings.now();
        List<RootProfile> all = new ArrayList<>();
        for (Profile profile : profiles.all()) {
            Profile.Reading reading = profile.read(first.of(profile));
            all.add(new RootProfile(profile.kind, profile.name, reading.since(first.of(profile), now - first.at),
                    reading.since(Profile.Reading.NONE, now - began)));
        }
        all.sort(Comparator.comparing((RootProfile profile) -> profile.recent().time()).reversed());
        return List.copyOf(all);
    }

    /** What has come to {@code gate} within the window. */
    Traffic recentAt(PermitGate gate) {
        return since(startOfWindow(), gate);
    }

    /** The same since the last sample but {@code earlier}. */
    Traffic latestAt(PermitGate gate, int earlier) {
        List<Sample> kept = samples;
        return since(kept.get(Math.max(0, kept.size() - 1 - earlier)), gate);
    }

    private Traffic since(Sample first, PermitGate gate) {
        return Traffic.of(gate, settings.now()).since(first.of(gate));
    }

    /** Returns the mean hold of the last few minutes in which nobody waited or went unserved, or zero. */
    long usualHoldAt(PermitGate gate) {
        Holds usual = samples.getLast().usualAt(gate);
        return usual.count < Holds.LEAST ? 0 : Math.max(1, Math.round(usual.seconds * 1e9 / usual.count));
    }

    /**
     * What came to {@code gate} in the worst spell of waiting or unserved callers that reaches into the window. Without
     * one, it is all that is known.
     */
    Traffic troubleAt(PermitGate gate) {
        List<Traffic> series = new ArrayList<>(samples.stream().map(sample -> sample.of(gate)).toList());
        series.add(Traffic.of(gate, settings.now()));
        List<Traffic> spells = new ArrayList<>();
        Traffic start = series.getFirst();
        for (int end = 1; end < series.size(); end++) {
            if (!series.get(end).showsTroubleSince(series.get(end - 1))) {
                start = series.get(end);
            } else if (end >= series.size() - WatchSettings.SAMPLES - 1) {
                spells.add(series.get(end).since(start));
            }
        }
        return spells.stream().max(Comparator.comparingLong(Traffic::unserved).thenComparingLong(Traffic::time))
                .orElseGet(() -> series.getLast().since(series.getFirst()));
    }

    /** Sums in which older holds count for less. An idle gate forgets none. */
    private record Holds(double count, double seconds) {
        static final Holds NONE = new Holds(0, 0);
        static final int LEAST = 5;
        static final double FADING = 1 - 1.0 / 300;
        /** So that one long job does not make a slow database look usual. */
        static final int OUTLIER = 10;

        Holds plus(Traffic calm) {
            double held = count < LEAST ? calm.held() : Math.min(calm.held(), OUTLIER * calm.holds() * seconds / count);
            return calm.holds() == 0 ? this : new Holds(count * FADING + calm.holds(), seconds * FADING + held);
        }
    }

    private record Sample(
            long at, Map<Profile, Profile.Reading> profiles, Map<PermitGate, Traffic> gates,
            Map<PermitGate, Holds> usual) {
        Holds usualAt(PermitGate gate) {
            return usual.getOrDefault(gate, Holds.NONE);
        }


        Profile.Reading of(Profile profile) {
            return profiles.getOrDefault(profile, Profile.Reading.NONE);
        }

        Traffic of(PermitGate gate) {
            return gates.getOrDefault(gate, Traffic.none(at));
        }
    }
}
