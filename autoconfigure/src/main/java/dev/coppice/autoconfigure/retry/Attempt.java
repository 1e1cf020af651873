package dev.coppice.autoconfigure.retry;

import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.internal.util.Hedges;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a call: whether it may be sent, and what came of it. Only the calls of a request that could still be
 * refused are held back, since any other work has no client to try again. Its methods are called one after the other.
 */
public final class Attempt {

    private static final String PROPERTY = "coppice.web.shedding.enabled";

    private final Downstreams downstreams;
    private final Downstream host;
    private final Caller caller;
    private final OutboundCall call;
    private final FailedCalls failed;
    private final boolean mayBeHeldBack;
    private final boolean hedge = Hedges.inALaterAttempt();
    private volatile @Nullable Object identity;
    private volatile boolean retry;

    Attempt(Downstreams downstreams, Downstream host, Caller caller, OutboundCall call, boolean awaited) {
        this.downstreams = downstreams;
        this.host = host;
        this.caller = caller;
        this.call = call;
        this.failed = FailedCalls.of(caller);
        this.mayBeHeldBack = caller.request() instanceof RootScope request && !failed.mustFinish(caller, request)
                && awaited && caller.shield() == null;
    }

    /** Returns true if the call's identity is needed to {@linkplain #begin begin} it. */
    public boolean mayBeARetry() {
        return failed.hasAnyTo(call.host());
    }

    /** As {@link #begin}, but it takes nothing. For a call that would otherwise wait for a permit first. */
    public @Nullable Object check() {
        return earlier() instanceof FailedCalls.Entry earlier && (forbids(earlier) || isOverBudget())
                ? holdBack(earlier) : null;
    }

    /** Returns true if a retry would be held back now, whatever the failure. */
    public boolean isOverBudget() {
        return mayBeHeldBack && downstreams.areProtected() && !host.hasBudget();
    }

    /**
     * Returns null if the call is to be sent. Otherwise it is to fail as the result says: with the
     * {@linkplain Failure#replay replay} of its earlier failure, or with an {@link OverloadedException}.
     */
    public @Nullable Object begin() {
        FailedCalls.Entry earlier = earlier();
        if (earlier != null && forbids(earlier)) {
            return holdBack(earlier);
        }
        if (earlier == null && !hedge) {
            host.noteFirstAttempt();
            if (mayBeHeldBack && downstreams.areProtected() && !host.admits(caller.priority(), this::flow)) {
                OverloadedException throttled = refusal("refuses most calls, so one of " + caller.path());
                noteRefusedLocally(throttled);
                return throttled;
            }
            return null;
        }
        if (spend()) {
            noteRetry(true);
            return null;
        }
        if (earlier != null) {
            return holdBack(earlier);
        }
        noteRetry(false);
        return refusal("has used up its retry budget, so a hedge of " + caller.path());
    }

    private FailedCalls.@Nullable Entry earlier() {
        return mayBeARetry() ? failed.find(identity(), now()) : null;
    }

    private boolean forbids(FailedCalls.Entry earlier) {
        return mayBeHeldBack && (earlier.failure().hopeless() || now() - earlier.notBefore() < 0);
    }

    private boolean spend() {
        return !downstreams.areProtected() || host.trySpend() || !mayBeHeldBack;
    }

    private Object holdBack(FailedCalls.Entry earlier) {
        failed.noteHeldBack(identity());
        noteRetry(false);
        return earlier.failure().replay();
    }

    private OverloadedException refusal(String situation) {
        return new OverloadedException(call.host() + " " + situation + " was not sent.",
                OverloadedException.Reason.SHED, call.host(), PROPERTY);
    }

    /**
     * Answers a client that would repeat the call by itself. It may not sit out a pause that the host has asked for,
     * since the request would hold its thread and permits meanwhile.
     */
    public boolean allowsOwnRetry(Failure failure) {
        boolean sent = !(mayBeHeldBack && (failure.hopeless() || failure.retryAfter().isPositive())) && spend();
        if (sent) {
            noteAnswer(failure);
        }
        noteRetry(sent);
        return sent;
    }

    /** The client has repeated the call without asking. */
    public void noteOwnRetry() {
        boolean _ = spend();
        noteRetry(true);
    }

    private void noteRetry(boolean sent) {
        retry = true;
        downstreams.noteRetry(call.host(), sent);
        if (host.noteRetry(caller.path(), sent, failed.isForARetry()) instanceof Finding storm) {
            caller.report(storm);
        }
    }

    /** Returns what its host is told, once it has begun. */
    public CallContext context(@Nullable Duration timeout) {
        return new CallContext(caller.priority(), timeout, caller.tenant(), retry || failed.isForARetry());
    }

    /** The host has answered, and not with a failure that a retry could mend. */
    public void succeed() {
        noteAnswer(null);
        if (mayBeARetry()) {
            failed.remove(identity());
        }
    }

    public void fail(Failure failure) {
        boolean retried = retry && !hedge && !host.retriesHelp();
        noteAnswer(failure);
        failed.add(identity(), call.host(), failure, retried, call.isEffect(), now());
    }

    /** A limit of this service has refused it. To try again would only take another's place in the queue. */
    public void noteRefusedLocally(OverloadedException refusal) {
        if (!hedge) {
            failed.add(identity(), call.host(), new Failure(refusal, null, Duration.ZERO, true), false, false, now());
        }
    }

    private void noteAnswer(@Nullable Failure failure) {
        host.noteAnswer(caller.priority(), this::flow, failure, retry);
    }

    private ClientThrottle.Flow flow() {
        return new ClientThrottle.Flow(call.endpoint(), caller.priority(), caller.tenant());
    }

    /** A call that cannot be recognised equals only itself. */
    private Object identity() {
        Object known = identity;
        if (known == null) {
            known = Objects.requireNonNullElseGet(call.identity(), Object::new);
            identity = known;
        }
        return known;
    }

    private long now() {
        return downstreams.clock.getAsLong();
    }
}
