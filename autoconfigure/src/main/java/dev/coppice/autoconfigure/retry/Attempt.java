package dev.coppice.autoconfigure.retry;

import dev.coppice.OverloadedException;
import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.Tasks;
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
    private final boolean ofARequest;
    private final boolean hedge = Hedges.inALaterAttempt();
    private volatile FailedCalls.@Nullable Key key;
    /** The failure that this repeats. */
    private volatile FailedCalls.@Nullable Entry earlier;
    private volatile boolean retry;
    private volatile boolean sent;
    private volatile long sentAt;

    Attempt(Downstreams downstreams, Downstream host, Caller caller, OutboundCall call, boolean awaited) {
        this.downstreams = downstreams;
        this.host = host;
        this.caller = caller;
        this.call = call;
        this.failed = FailedCalls.of(caller);
        RootScope request = caller.request();
        this.ofARequest = request != null && awaited && caller.shield() == null;
        if (request != null) {
            failed.lookForEffects(request, call);
        }
    }

    /** Returns true if the call's body is needed to {@linkplain #begin begin} it. */
    public boolean mayBeARetry() {
        return failed.hasAnyTo(call);
    }

    /** As {@link #begin}, but it takes nothing. For a call that would otherwise wait for a permit first. */
    public @Nullable Object check() {
        return findEarlier() instanceof FailedCalls.Entry repeated && (forbids(repeated) || isOverBudget())
                ? holdBack(repeated) : null;
    }

    /**
     * Returns null if the call is to be sent. Otherwise it is to fail as the result says: with the
     * {@linkplain Failure#replay replay} of a failure, or for a hedge with an {@link OverloadedException}.
     */
    public @Nullable Object begin() {
        if (findEarlier() instanceof FailedCalls.Entry repeated) {
            if (forbids(repeated) || !spend()) {
                return holdBack(repeated);
            }
            noteRetry(true);
        } else if (hedge) {
            boolean allowed = spend();
            noteRetry(allowed);
            if (!allowed) {
                return new OverloadedException(
                        call.host() + " has used up its retry budget, so a hedge of " + caller.path()
                                + " was not sent.",
                        OverloadedException.Reason.SHED, call.host(), PROPERTY);
            }
        } else {
            host.noteFirstAttempt();
            if (downstreams.sheds() && mayBeHeldBack()
                    && host.throttle(caller.priority(), this::flow) instanceof ClientThrottle.Refused like) {
                // It fails as the host would have failed it, so that the application's fallback applies.
                caller.noteCallEnded(call.host(), like.status());
                Object replay = call.refusedWith(like.status(), like.retryAfter());
                remember(new Failure(replay, like.status(), like.retryAfter(), true), false, false);
                return replay;
            }
        }
        sentAt = now();
        sent = true;
        return null;
    }

    private FailedCalls.@Nullable Entry findEarlier() {
        if (mayBeARetry()) {
            FailedCalls.Entry unwritten =
                    failed.find(new FailedCalls.Key(call.address(), OutboundCall.ANY_BODY), now());
            earlier = unwritten != null ? unwritten : failed.find(key(), now());
        }
        return earlier;
    }

    /** Attempts at this same call are no reason to finish. Another call that may have been applied is. */
    private boolean mayBeHeldBack() {
        return ofARequest && !failed.hasEffects(caller, earlierEffects() + (sent && call.isEffect() ? 1 : 0));
    }

    private int earlierEffects() {
        return earlier instanceof FailedCalls.Entry repeated ? repeated.effects() : 0;
    }

    private boolean forbids(FailedCalls.Entry repeated) {
        return forbids(repeated.failure(), now() - repeated.notBefore() < 0);
    }

    /** At an overloaded host, a retry that succeeds takes the place of a call whose client has waited less. */
    private boolean forbids(Failure failure, boolean badlyTimed) {
        return (failure.hopeless() || badlyTimed || (failure.refusal() != null && downstreams.sheds()
                && caller.priority() != Priority.CRITICAL && host.isOverloaded())) && mayBeHeldBack();
    }

    /** Returns true if a retry would be held back now, whatever the failure. */
    public boolean isOverBudget() {
        return downstreams.sheds() && !host.hasBudget() && mayBeHeldBack();
    }

    private boolean spend() {
        return !downstreams.sheds() || host.trySpend() || !mayBeHeldBack();
    }

    private Object holdBack(FailedCalls.Entry repeated) {
        failed.noteHeldBack(repeated.key());
        noteRetry(false);
        return repeated.failure().replay();
    }

    /** Answers a client that would repeat the call by itself, on the caller's thread, after {@code delay}. */
    public boolean allowsOwnRetry(Failure failure, Duration delay) {
        boolean badlyTimed = delay.compareTo(failure.retryAfter()) < 0
                || Tasks.remaining().filter(left -> left.compareTo(delay) <= 0).isPresent();
        boolean allowed = !forbids(failure, badlyTimed) && spend();
        if (allowed) {
            host.noteAnswer(caller.priority(), this::flow, failure, retry);
        }
        noteRetry(allowed);
        return allowed;
    }

    /** The client has repeated the call without asking. */
    public void noteOwnRetry() {
        boolean _ = spend();
        noteRetry(true);
    }

    private void noteRetry(boolean allowed) {
        retry = true;
        downstreams.noteRetry(call.host(), allowed);
        if (host.noteRetry(caller.path(), allowed, failed.isForARetry()) instanceof Finding storm) {
            caller.report(storm);
        }
    }

    /** Returns what its host is told, once it has begun. */
    public CallContext context(@Nullable Duration timeout) {
        return new CallContext(caller.priority(), timeout, caller.tenant(), retry || failed.isForARetry());
    }

    /** Returns true if the host sheds its own overload. A limit in front of it would only hide its queue from it. */
    public boolean hostSheds() {
        return host.sheds();
    }

    /** A listed host has said that in its answer. */
    public void noteThatTheHostSheds() {
        host.noteThatItSheds();
    }

    /** The host has answered, and not with a failure that a retry could mend. */
    public void succeed() {
        noteAnswer(null);
        if (earlier instanceof FailedCalls.Entry repeated) {
            failed.remove(repeated.key());
        }
    }

    public void fail(Failure failure) {
        boolean retried = retry && !hedge && !host.retriesHelp();
        noteAnswer(failure);
        remember(failure, retried, call.isEffect());
    }

    /** A limit of this service has refused it. To try again would only take another's place in the queue. */
    public void noteRefusedLocally(OverloadedException refusal) {
        if (!hedge) {
            remember(new Failure(refusal, null, Duration.ZERO, true), false, false);
        }
    }

    private void remember(Failure failure, boolean retried, boolean effect) {
        long now = now();
        boolean refused = failure.refusal() != null;
        FailedCalls.Key own = key();
        if (own.body().equals(OutboundCall.ANY_BODY) && (refused || failure.hopeless())) {
            own = new FailedCalls.Key(own.address(), new Object()); // That would stop calls with other bodies.
        }
        failed.add(new FailedCalls.Entry(own, call.host(), failure, now + failure.retryAfter().toNanos(),
                earlierEffects() + (effect && !refused ? 1 : 0), retried), earlier, effect && refused, now);
    }

    private void noteAnswer(@Nullable Failure failure) {
        host.noteAnswer(caller.priority(), this::flow, failure, retry);
        if (host.sheds()) {
            caller.noteCallToASheddingHost(Duration.ofNanos(now() - sentAt));
        }
    }

    private ClientThrottle.Flow flow() {
        return new ClientThrottle.Flow(call.endpoint(), caller.priority(), caller.tenant());
    }

    /** A body that cannot be compared equals only itself. */
    private FailedCalls.Key key() {
        FailedCalls.Key known = key;
        if (known == null) {
            known = new FailedCalls.Key(call.address(), Objects.requireNonNullElseGet(call.body(), Object::new));
            key = known;
        }
        return known;
    }

    private long now() {
        return downstreams.clock.getAsLong();
    }
}
