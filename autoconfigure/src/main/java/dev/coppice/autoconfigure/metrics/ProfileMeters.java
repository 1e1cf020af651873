package dev.coppice.autoconfigure.metrics;

import dev.coppice.snapshot.RootProfile;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.spi.RuntimeListener;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Registers the meters of each profile as the runtime announces it, for the first few names of each kind. */
final class ProfileMeters implements RuntimeListener {

    private final Meters<RuntimeSnapshot> all;
    private final int maxNames;
    private final Map<String, NameCap> names = new ConcurrentHashMap<>();
    private final Set<List<String>> registered = ConcurrentHashMap.newKeySet();

    ProfileMeters(Meters<RuntimeSnapshot> all, int maxNames) {
        this.all = all;
        this.maxNames = maxNames;
    }

    private boolean admits(String kind, String name) {
        return names.computeIfAbsent(kind, _ -> new NameCap(maxNames)).admits(name);
    }

    private Meters<RootProfile> metersOf(String kind, String name) {
        return all.part("profile", snapshot -> snapshot.profiles().stream()
                        .filter(each -> each.name().equals(name) && each.kind().equals(kind)).findFirst().orElse(null))
                .tagged("kind", kind).tagged("name", name);
    }

    @Override
    public void profileAdded(String kind, String name) {
        if (!admits(kind, name) || !registered.add(List.of(kind, name))) {
            return;
        }
        Meters<RootProfile> profile = metersOf(kind, name);
        profile.timer("duration", "Roots' time from start to end", each -> each.total().ended(),
                        each -> each.total().time())
                .time("p99", "The latency that 99% of recent roots stayed under",
                        each -> each.recent().ended() == 0 ? null : each.recent().p99());
        addOutcome(profile, "succeeded", RootProfile.Figures::succeeded);
        addOutcome(profile, "failed", RootProfile.Figures::failed);
        addOutcome(profile, "timed_out", RootProfile.Figures::timedOut);
        addOutcome(profile, "refused", RootProfile.Figures::refused);
        addOutcome(profile, "cancelled", RootProfile.Figures::cancelled);
        addTime(profile.tagged("wait", "rest").tagged("subject", "none"), each -> each.total().rest());
    }

    private static void addOutcome(
            Meters<RootProfile> profile, String outcome, Function<RootProfile.Figures, Long> count) {
        profile.tagged("outcome", outcome).counter("ended", "Roots that have ended", each -> count.apply(each.total()));
    }

    private static void addTime(Meters<RootProfile> part, Function<RootProfile, @Nullable Duration> time) {
        part.seconds("time", "The part of roots' time that went to a gate, a leaf or the rest", time);
    }

    @Override
    public void profileWaitAdded(String kind, String name, String waitKind, @Nullable String subject) {
        String tag = Objects.requireNonNullElse(subject, "none");
        if (!admits(kind, name) || !registered.add(List.of(kind, name, waitKind, tag))) {
            return;
        }
        Function<RootProfile, Optional<RootProfile.Wait>> wait = profile -> profile.total().waits().stream()
                .filter(each -> each.kind().equals(waitKind) && Objects.equals(each.subject(), subject)).findFirst();
        Meters<RootProfile> part = metersOf(kind, name).tagged("wait", waitKind).tagged("subject", tag);
        addTime(part, profile -> wait.apply(profile).map(RootProfile.Wait::time).orElse(null));
        part.counter("deadlines", "Roots that timed out on this wait",
                profile -> wait.apply(profile).map(RootProfile.Wait::deadlines).orElse(null));
    }
}
