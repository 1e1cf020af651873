package dev.coppice.autoconfigure.fleet;

import dev.coppice.spi.LimitShare;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This replica's share of one limit, and what it has to report. It is guarded by its {@link Member}. */
final class Lease {

    /** The need is the most of this many samples. */
    private static final int SAMPLES = 8;
    /** How much of a past need is still wished for after a sample: half of it after seven seconds. */
    private static final double MEMORY = 0.995;
    /** Up to this size the script reads every record anyway, so every answer lists them. */
    private static final int SMALL_FLEET = 20;
    /** In milliseconds, for how long Redis learns when it knows of no lease that may still be running. */
    static final long ROLL_CALL = 2000;

    final String name;
    final String key;
    final int configuredTotal;
    private final LimitShare limit;
    private final int[] samples = new int[SAMPLES];
    private final KeyLosses losses = new KeyLosses();
    private int nextSample;
    private int need;
    private double pastNeed;
    private int share;
    private boolean leaving;

    private @Nullable Report reported;
    private @Nullable Grant granted;
    private long joinedAt;
    private boolean watched;
    private @Nullable Grant listing;
    /** The override that this replica keeps alive: it has been asked for here, or was made since this one joined. */
    private @Nullable TotalOverride carried;

    Lease(String application, String name, int configuredTotal, LimitShare limit) {
        this.name = name;
        this.key = SharesScript.key(application, name);
        this.configuredTotal = configuredTotal;
        this.limit = limit;
    }

    /** It starts with nothing, since the others may have it all. */
    void join() {
        leaving = false;
        reported = null;
        granted = null;
        limit.set(0);
        share = 0;
    }

    void sample() {
        samples[nextSample] = limit.sampleDemand();
        nextSample = (nextSample + 1) % SAMPLES;
        need = Arrays.stream(samples).max().orElseThrow();
        pastNeed = Math.max(need, pastNeed * MEMORY);
    }

    Report report() {
        int used = limit.inUse();
        int ceiling = leaving ? 0 : limit.ceiling();
        int wish = 2 * (int) Math.ceil(pastNeed - 0.5) + 1;
        reported = new Report(configuredTotal, Math.max(share, used), used, Math.min(need, ceiling),
                Math.min(wish, ceiling), ceiling, granted == null ? 0 : granted.at(), leaving && used <= share,
                watched || granted == null || granted.replicas() <= SMALL_FLEET, losses.wereEverRepeated(), carried);
        return reported;
    }

    /** Takes the answer to the last report, which it made that long after it had joined. */
    void accept(Grant grant, Duration sinceJoining) {
        if (granted == null) {
            joinedAt = grant.at() - sinceJoining.toMillis();
        } else {
            losses.compare(granted, grant);
        }
        granted = grant;
        if (!grant.listed().isEmpty()) {
            listing = grant;
            watched = false;
        }
        boolean replaced = switch (carried) {
            case null -> grant.override().at() >= joinedAt;
            case TotalOverride.Dated known -> grant.override().at() > known.at();
            case TotalOverride.Asked asked -> reported != null && asked.equals(reported.override());
        };
        if (replaced) {
            carried = grant.override();
        }
        if (!leaving) {
            // Permits that it gave up would be lost with the key, before another replica had taken them.
            setShare(evictions() > 0 && grant.learning() > 0 ? Math.max(grant.share(), Math.max(share, 1))
                    : grant.share());
        }
    }

    /** Returns how often Redis has recently lost the key, if it keeps doing so, and else zero. */
    int evictions() {
        return losses.repeated();
    }

    /** One without a share takes a permit. If Redis has told it to have none, that takes an outage. */
    void carryOnWithoutRedis(boolean outage) {
        if (share == 0 && !leaving && (granted == null || outage)) {
            setShare(1);
        }
    }

    /** It goes on with one permit, for calls that beans make as they are destroyed. */
    void leave() {
        leaving = true;
        setShare(1);
    }

    private void setShare(int permits) {
        if (permits != share) {
            limit.set(permits);
            share = permits;
        }
    }

    /** Whether the calls above its share have ended. */
    boolean isWithinShare() {
        return limit.inUse() <= share;
    }

    /** Whether it has something to report that would help a waiting caller, here or elsewhere. */
    boolean hasNews() {
        if (reported == null || granted == null) {
            return false;
        }
        boolean beganToWait = need > share && reported.need() <= share;
        boolean gaveBack = reported.holds() > share && isWithinShare();
        boolean calmed = share > 1 && 2 * need < Math.min(share, reported.need());
        return beganToWait || (granted.wanted() && (gaveBack || calmed)) || carried instanceof TotalOverride.Asked;
    }

    /** Whether callers wait for permits that are on their way here. */
    boolean isOwed() {
        return granted != null && share < Math.min(need, granted.target());
    }

    /** Whether it has nothing yet, and soon will. */
    boolean awaitsFirstShare() {
        return share == 0 && (granted == null || granted.learning() > 0 || granted.target() > 0);
    }

    /** Whether it gets nothing until a lease has run out, as after the only replica was killed. */
    boolean awaitsALease() {
        return granted != null && granted.target() == 0 && granted.learning() > ROLL_CALL;
    }

    void override(TotalOverride.Asked asked) {
        carried = asked;
    }

    /** The override that applies, or is about to. */
    @Nullable TotalOverride override() {
        if (carried instanceof TotalOverride.Asked asked) {
            return asked.total() > 0 ? asked : null;
        }
        return granted != null && granted.override().appliesAt(granted.at()) ? granted.override() : null;
    }

    /** Has the next answer list the replicas, however many they are. */
    void watch() {
        watched = true;
    }

    FleetState.Limit state() {
        return new FleetState.Limit(granted == null ? configuredTotal : granted.total(), share, limit.inUse(), need,
                granted != null && granted.learning() > 0, listing == null ? null : Instant.ofEpochMilli(listing.at()),
                listing == null ? List.of() : listing.listed());
    }
}
