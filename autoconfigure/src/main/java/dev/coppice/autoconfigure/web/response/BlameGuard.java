package dev.coppice.autoconfigure.web.response;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a refusal or a deadline that code has swallowed from becoming the client's fault. Spring Security, for one,
 * takes a look-up that was refused for a wrong password, and answers 401 or redirects to the login page.
 */
public final class BlameGuard extends HttpServletResponseWrapper {

    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final RootScope root;
    private final ProblemResponses problems;

    public BlameGuard(
            HttpServletRequest request, HttpServletResponse response, RootScope root, ProblemResponses problems) {
        super(response);
        this.request = request;
        this.response = response;
        this.root = root;
        this.problems = problems;
    }

    @Override
    public void setStatus(int status) {
        super.setStatus(status >= SC_BAD_REQUEST && instead(status) instanceof Problem problem
                ? problems.prepare(problem, response) : status);
    }

    @Override
    public void sendError(int status) throws IOException {
        if (!answersInstead(status)) {
            super.sendError(status);
        }
    }

    @Override
    public void sendError(int status, @Nullable String message) throws IOException {
        if (!answersInstead(status)) {
            super.sendError(status, message);
        }
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        if (!answersInstead(SC_FOUND)) {
            super.sendRedirect(location);
        }
    }

    private boolean answersInstead(int status) throws IOException {
        if (!(instead(status) instanceof Problem problem)) {
            return false;
        }
        problems.replace(request, response, problem);
        return true;
    }

    /** Returns what the client is to be told in place of an error or a redirect, or null to leave it. */
    private @Nullable Problem instead(int status) {
        if (!(Caller.current() instanceof Caller caller) || caller.root(RootScope.REQUEST) != root || isCommitted()) {
            return null;
        }
        if (Dispatches.problemShown(request) instanceof Problem shown) {
            return status == shown.status ? null : shown; // Security may deny the error page to a request it never saw.
        }
        boolean inAFilter = root.name().equals(Dispatches.UNROUTED);
        if (!(Problem.blamesTheClient(status) || (inAFilter && (status == SC_FOUND || status >= 500)))
                || !(swallowed(caller, inAFilter) instanceof Throwable cause)) {
            return null;
        }
        root.noteAnswered(cause);
        return Problem.of(cause, request, root);
    }

    /** A handler that catches the timeout of a scope of its own has chosen what to answer. */
    private @Nullable Throwable swallowed(Caller caller, boolean inAFilter) {
        if (caller.cancellation() instanceof Cancellation cut && cut.isNoticed()) {
            if (cut.asTimeout() instanceof DeadlineExceededException late) {
                return late;
            }
            if (cut.cause() == CancelCause.SHUTDOWN) {
                return cut.asException();
            }
        }
        RuntimeException last = root.lastRefusalOrTimeout();
        return inAFilter || last instanceof OverloadedException ? last : null;
    }
}
