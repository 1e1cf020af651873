package dev.coppice.autoconfigure.retry;

import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.internal.util.Causes;
import dev.coppice.spi.Caller;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The calls of one tree that have failed, and have not succeeded since. Thread-safe. */
public final class FailedCalls {

    /** For how long after it could first have been repeated a call counts as having just failed. */
    private static final long MEMORY = TimeUnit.SECONDS.toNanos(10);
    private static final int MAX_CALLS = 256;

    private final SequencedMap<Key, Entry> calls = new LinkedHashMap<>();
    /** How many of the tree's effects are calls that were refused, and so did nothing. */
    private int refusedEffects;
    private boolean hadEffects;
    private volatile boolean forARetry;

    private FailedCalls() {}

    public static FailedCalls of(Caller caller) {
        return caller.attribute(FailedCalls.class, FailedCalls::new);
    }

    /** Takes in whether the tree's own caller has said that it is a retry. */
    public void setForARetry(boolean retry) {
        forARetry = retry;
    }

    boolean isForARetry() {
        return forARetry;
    }

    /** Call it before each call of a request. The time between two attempts at one is taken for a back-off. */
    synchronized void lookForEffects(RootScope request, OutboundCall next) {
        if (!hasAnyTo(next)) {
            hadEffects |= request.hasEffects();
        }
    }

    /** Returns true if the tree has had any effect but calls that were refused, and {@code excused} others. */
    synchronized boolean hasEffects(Caller caller, int excused) {
        return hadEffects || caller.effectCount() > refusedEffects + excused;
    }

    synchronized boolean hasAnyTo(OutboundCall call) {
        if (calls.isEmpty()) {
            return false;
        }
        Object address = call.address();
        return calls.keySet().stream().anyMatch(key -> key.address.equals(address));
    }

    synchronized @Nullable Entry find(Key key, long now) {
        return calls.get(key) instanceof Entry entry && !entry.isOver(now) ? entry : null;
    }

    /** Adds one in the place of {@code earlier}. */
    synchronized void add(Entry entry, @Nullable Entry earlier, boolean refusedEffect, long now) {
        refusedEffects += refusedEffect ? 1 : 0;
        calls.values().removeIf(each -> each.isOver(now) || (earlier != null && each.key.equals(earlier.key)));
        if (calls.size() < MAX_CALLS) {
            calls.putLast(entry.key, entry);
        }
    }

    synchronized void noteHeldBack(Key key) {
        calls.computeIfPresent(key, (_, was) ->
                new Entry(key, was.host, was.failure, was.notBefore, was.effects, true));
    }

    synchronized void remove(Key key) {
        calls.remove(key);
    }

    /** Returns true if the tree has given a call up: it has retried that, was kept from it, or was told not to. */
    public synchronized boolean retryCannotHelp() {
        return calls.values().stream().anyMatch(Entry::isGivenUp);
    }

    /**
     * Returns the refusal that {@code thrown} reports, unless the tree has had any other effect than calls that were
     * refused.
     */
    public @Nullable Refusal refusalBehind(Throwable thrown, Caller caller) {
        for (Entry entry : latestFirst(caller)) {
            if (entry.retried && entry.failure.replay() instanceof OverloadedException own
                    && Causes.find(thrown, own::equals) != null) {
                return new Refusal(own, Duration.ZERO, true);
            }
            if (entry.failure.refusal() instanceof String status && names(thrown, status)) {
                OverloadedException cause = new OverloadedException(
                        entry.host + " refused a call with " + status + ", so " + caller.path() + " was refused.",
                        OverloadedException.Reason.SHED, entry.host, "");
                return new Refusal(cause, entry.failure.retryAfter(), entry.isGivenUp());
            }
        }
        return null;
    }

    /** The clients' exceptions share no type, but each has the status in its message. */
    private static boolean names(Throwable thrown, String status) {
        Pattern named = Pattern.compile("(?<![\\w/.:-])" + status + "\\b");
        return Causes.find(thrown, each -> named.matcher(String.valueOf(each.getMessage())).find()) != null;
    }

    private synchronized List<Entry> latestFirst(Caller caller) {
        return hasEffects(caller, 0) ? List.of() : List.copyOf(calls.sequencedValues().reversed());
    }

    /** What a call has in common with its retries. */
    record Key(Object address, Object body) {}

    /**
     * The last failure of one call.
     *
     * @param effects how many of its attempts may have been applied
     * @param retried whether the tree has repeated the call in vain, or has been kept from that
     */
    record Entry(Key key, String host, Failure failure, long notBefore, int effects, boolean retried) {

        boolean isOver(long now) {
            return now - notBefore > MEMORY;
        }

        boolean isGivenUp() {
            return retried || failure.hopeless();
        }
    }
}
