package dev.coppice.autoconfigure.retry;

import static java.util.Objects.requireNonNull;

import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.internal.util.Causes;
import dev.coppice.spi.Caller;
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

    private final SequencedMap<Object, Entry> calls = new LinkedHashMap<>();
    /** How many of the tree's effects are calls that failed, and calls that were refused. */
    private int failedEffects;
    private int refusedEffects;
    private boolean hadUnreportedEffects;
    private volatile boolean forARetry;

    private FailedCalls() {}

    public static FailedCalls of(Caller caller) {
        return caller.attribute(FailedCalls.class, FailedCalls::new);
    }

    /** The tree's own caller has said that it is a retry. */
    public void noteForARetry() {
        forARetry = true;
    }

    boolean isForARetry() {
        return forARetry;
    }

    /** Returns true if the tree has had an effect, apart from calls that failed. */
    synchronized boolean mustFinish(Caller caller, RootScope request) {
        if (caller.effectCount() == 0 && calls.isEmpty()) { // From then on, time outside calls is a back-off.
            hadUnreportedEffects = request.hasEffects();
        }
        return caller.effectCount() > failedEffects;
    }

    synchronized boolean hasAnyTo(String host) {
        return !calls.isEmpty() && calls.values().stream().anyMatch(entry -> entry.host.equals(host));
    }

    synchronized @Nullable Entry find(Object identity, long now) {
        return calls.get(identity) instanceof Entry entry && !entry.isOver(now) ? entry : null;
    }

    synchronized void add(Object identity, String host, Failure failure, boolean retried, boolean wasEffect, long now) {
        failedEffects += wasEffect ? 1 : 0;
        refusedEffects += wasEffect && failure.refusal() != null ? 1 : 0;
        calls.values().removeIf(entry -> entry.isOver(now));
        if (calls.size() < MAX_CALLS || calls.containsKey(identity)) {
            calls.putLast(identity, new Entry(host, failure, now + failure.retryAfter().toNanos(), retried));
        }
    }

    synchronized void noteHeldBack(Object identity) {
        calls.computeIfPresent(identity, (_, entry) -> new Entry(entry.host, entry.failure, entry.notBefore, true));
    }

    synchronized void remove(Object identity) {
        calls.remove(identity);
    }

    /** Returns true if the tree has given a call up: it has retried that, was kept from it, or was told not to. */
    public synchronized boolean retryCannotHelp() {
        return calls.values().stream().anyMatch(Entry::isGivenUp);
    }

    /**
     * Returns the refusal that {@code thrown} reports, unless the tree has had any other effect than calls that were
     * refused. The clients' exceptions share no type, but each names the status in its message.
     */
    public @Nullable Refusal refusalBehind(Throwable thrown, Caller caller) {
        for (Entry entry : refusals(caller)) {
            String status = requireNonNull(entry.failure.refusal());
            Pattern named = Pattern.compile("(?<![\\w/.:-])" + status + "\\b");
            if (Causes.find(thrown, each -> named.matcher(String.valueOf(each.getMessage())).find()) != null) {
                String message =
                        entry.host + " refused a call with " + status + ", so " + caller.path() + " was refused.";
                return new Refusal(new OverloadedException(message, OverloadedException.Reason.SHED, entry.host, ""),
                        entry.failure.retryAfter(), entry.isGivenUp());
            }
        }
        return null;
    }

    private synchronized List<Entry> refusals(Caller caller) {
        return hadUnreportedEffects || caller.effectCount() > refusedEffects ? List.of()
                : calls.sequencedValues().reversed().stream().filter(entry -> entry.failure.refusal() != null).toList();
    }

    /**
     * The last failure of one call.
     *
     * @param retried whether the tree has repeated the call in vain, or has been kept from that
     */
    record Entry(String host, Failure failure, long notBefore, boolean retried) {

        boolean isOver(long now) {
            return now - notBefore > MEMORY;
        }

        boolean isGivenUp() {
            return retried || failure.hopeless();
        }
    }
}
