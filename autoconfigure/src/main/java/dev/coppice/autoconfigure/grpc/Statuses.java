package dev.coppice.autoconfigure.grpc;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.autoconfigure.shutdown.ShutdownErrors;
import dev.coppice.internal.util.Causes;
import dev.coppice.internal.util.ThrottledLog;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.StatusRuntimeException;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Translates between Coppice's exceptions and gRPC's statuses. The names of tasks and bounds go only to the log. */
final class Statuses {

    static final Status SHUTTING_DOWN = Status.UNAVAILABLE.withDescription("The service is shutting down.");

    /** In place of a status that clients and meshes retry. */
    static final Status INCOMPLETE =
            Status.INTERNAL.withDescription("The call could not be finished. Part of it may have been done.");
    private static final Status OVERLOADED =
            Status.RESOURCE_EXHAUSTED.withDescription("The service cannot take this now.");
    private static final Status LATE = Status.DEADLINE_EXCEEDED.withDescription("The call ran past its deadline.");
    private static final Set<Status.Code> VAGUE = Set.of(Status.Code.UNKNOWN, Status.Code.INTERNAL);
    private static final ThrottledLog REFUSALS = new ThrottledLog(LogFactory.getLog("dev.coppice.grpc")::warn);

    private Statuses() {}

    /**
     * What becomes of the status that a call is closed with. Any but the vaguest is the application's choice.
     *
     * @param cut why the call's tree was cancelled, if it was
     * @param thrown what its method threw, if anything
     * @param halfDone whether a retry might repeat an effect
     */
    static Status correct(
            Status status, @Nullable CancelCause cut, @Nullable Throwable thrown, BooleanSupplier halfDone) {
        // An interrupted stub reports CANCELLED, which a method is apt to pass on.
        if (!VAGUE.contains(status.getCode()) && (cut == null || status.getCode() != Status.Code.CANCELLED)) {
            return status;
        }
        Throwable cause = Causes.find(thrown == null ? status.getCause() : thrown,
                each -> ShutdownErrors.isShutdown(each)
                || each instanceof OverloadedException || each instanceof DeadlineExceededException);
        if (cut == CancelCause.SHUTDOWN || (cause != null && ShutdownErrors.isShutdown(cause))) {
            return (halfDone.getAsBoolean() ? INCOMPLETE : SHUTTING_DOWN).withCause(cause);
        }
        if (cut == CancelCause.DEADLINE || cause instanceof DeadlineExceededException) {
            return LATE.withCause(cause);
        }
        if (cause instanceof OverloadedException) {
            REFUSALS.warn(cause::getMessage, null);
            return (halfDone.getAsBoolean() ? INCOMPLETE : OVERLOADED).withCause(cause);
        }
        return cut == CancelCause.REQUESTED ? Status.CANCELLED : status;
    }

    static boolean isOverloadSignal(Throwable thrown) {
        return switch (thrown) {
            case StatusRuntimeException failure -> isRefusal(failure.getStatus());
            case StatusException failure -> isRefusal(failure.getStatus());
            default -> false;
        };
    }

    static boolean isRefusal(Status status) {
        return status.getCode() == Status.Code.RESOURCE_EXHAUSTED || status.getCode() == Status.Code.UNAVAILABLE;
    }
}
