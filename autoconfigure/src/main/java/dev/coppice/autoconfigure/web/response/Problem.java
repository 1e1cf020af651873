package dev.coppice.autoconfigure.web.response;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.TaskCancelledException;
import dev.coppice.internal.util.Causes;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** The answers that Coppice gives. Their texts are fixed: the names of tasks and bounds go only to the log. */
public enum Problem {

    /** Nothing was done, so the client may try again. */
    REFUSED(HttpStatus.SERVICE_UNAVAILABLE, "The service cannot take this now."),
    LATE(HttpStatus.GATEWAY_TIMEOUT, "The request ran past its deadline."),
    /** It was refused after an effect. */
    INCOMPLETE(HttpStatus.INTERNAL_SERVER_ERROR, "The request could not be completed, and may be partly done.");

    final int status;
    final String json;

    Problem(HttpStatus status, String detail) {
        this.status = status.value();
        this.json = "{\"type\":\"about:blank\",\"title\":\"" + status.getReasonPhrase() + "\",\"status\":"
                + status.value() + ",\"detail\":\"" + detail + "\"}";
    }

    /** Returns the deadline or refusal that {@code failure} comes from, if it does. */
    public static @Nullable Throwable causeOf(Throwable failure) {
        return Causes.find(failure, cause -> cause instanceof OverloadedException
                || cause instanceof DeadlineExceededException
                || (cause instanceof TaskCancelledException c && c.cancelCause() == CancelCause.SHUTDOWN));
    }

    /** Returns the answer for such a cause, or for a root that somebody has cancelled. */
    public static Problem of(Throwable cause, HttpServletRequest request, @Nullable RootScope root) {
        if (cause instanceof DeadlineExceededException) {
            return LATE;
        }
        return (root != null && root.hasEffects()) || Dispatches.hadEffects(request) ? INCOMPLETE : REFUSED;
    }

    /** Returns true for a status that blames the client, and that code picks when it takes a failure for a verdict. */
    static boolean blamesTheClient(int status) {
        return status == 400 || status == 401 || status == 403 || status == 404;
    }
}
