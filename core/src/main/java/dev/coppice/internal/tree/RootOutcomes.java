package dev.coppice.internal.tree;

import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.internal.report.RootEnd;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.util.Causes;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/** Works out how a root has ended. */
final class RootOutcomes {
    private RootOutcomes() {}

    /** Returns its outcome. {@code answered} is a failure that a handler took. */
    static RootEnd.Outcome of(Node top, @Nullable CancelReason reason, @Nullable Throwable answered) {
        if (reason == null) {
            return answered == null ? RootEnd.Outcome.SUCCEEDED : of(answered);
        }
        return reason.isTimeoutOf(top) ? RootEnd.Outcome.TIMED_OUT
                : reason.failureOf(top) instanceof Throwable failure ? of(failure) : RootEnd.Outcome.CANCELLED;
    }

    private static RootEnd.Outcome of(Throwable failure) {
        for (Throwable cause : Causes.of(failure)) {
            if (cause instanceof DeadlineExceededException) {
                return RootEnd.Outcome.TIMED_OUT;
            }
            if (cause instanceof OverloadedException) {
                return RootEnd.Outcome.REFUSED;
            }
        }
        return RootEnd.Outcome.FAILED;
    }

    /** Returns what the time that a root took says of the load. */
    static Permit.Outcome asLoad(Root root, RootEnd.Outcome outcome) {
        return switch (outcome) {
            case SUCCEEDED, FAILED -> Permit.Outcome.SUCCEEDED;
            case TIMED_OUT -> root instanceof ScopeRoot scope && scope.hasClientsDeadline()
                    ? Permit.Outcome.IGNORED : Permit.Outcome.FAILED;
            case REFUSED, CANCELLED -> Permit.Outcome.IGNORED;
        };
    }

    /** Returns the finding about an all-or-nothing root that {@code reason} has cut after an effect, or else null. */
    static @Nullable Finding halfDone(Node top, CancelReason reason) {
        Effects effects = top.effects();
        if (!effects.isAllOrNothing() || reason.failureOf(top) != null || !effects.any()) {
            return null;
        }
        if (reason.isSuspended() && reason.unfinished().size() == 1) {
            return null; // Its one thread was cut first, so the effects are its cleanup.
        }
        String evidence = reason.explain(top) + " It may be half done, since it had begun: "
                + Log.printable(String.join("; ", effects.list())) + ".";
        String remedy = "Check what it left behind. " + switch (reason.cause()) {
            case DEADLINE -> "Give the call that hung a timeout of its own, or raise coppice.tasks.overrun.";
            case SHUTDOWN -> "Raise coppice.shutdown.timeout, so that it can finish.";
            default -> "Something cancelled or interrupted it.";
        };
        return new Finding(Finding.Type.CUT_AFTER_EFFECT, top.name(), evidence, remedy);
    }
}
