package dev.coppice.autoconfigure.web.response;

import dev.coppice.CancelCause;
import dev.coppice.RootScope;
import dev.coppice.TaskAbortedException;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.retry.Refusal;
import dev.coppice.autoconfigure.web.server.Disconnects;
import dev.coppice.internal.util.Bodies;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.http.HttpStatusCode;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Libraries report an interrupt as all kinds of exceptions. In a cancelled request, this hands the application's
 * exception handlers what really happened instead, and runs them in a shield so that they can still do I/O. A
 * handler that answers a deadline or a refusal with 500, as one for every exception does, or blames the client for it,
 * has its status corrected.
 */
public final class CancellationResolver implements HandlerExceptionResolver, Ordered {

    private static final Duration TIME_TO_ANSWER = Duration.ofSeconds(5);

    private final Supplier<List<HandlerExceptionResolver>> others;
    private final ProblemResponses problems;
    private final Downstreams downstreams;

    public CancellationResolver(ListableBeanFactory beans, ProblemResponses problems, Downstreams downstreams) {
        this.problems = problems;
        this.downstreams = downstreams;
        others = SingletonSupplier.of(() -> BeanFactoryUtils
                .beansOfTypeIncludingAncestors(beans, HandlerExceptionResolver.class, true, false).values().stream()
                .filter(resolver -> resolver != this)
                .sorted(AnnotationAwareOrderComparator.INSTANCE)
                .toList());
    }

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        if (request.getDispatcherType() == DispatcherType.ASYNC) {
            if (thrown instanceof TaskAbortedException && Disconnects.hasCancelled(request)) {
                response.setStatus(Disconnects.STATUS);
                return new ModelAndView();
            }
            if (response.isCommitted() && Problem.causeOf(thrown) != null) {
                throw Bodies.<RuntimeException>rethrow(thrown); // As below, a broken stream must look broken.
            }
        }
        if (!(Caller.current() instanceof Caller caller && caller.isRoot() && caller.root(RootScope.REQUEST) != null
                && caller.pendingCancellation() instanceof Cancellation cancellation
                && cancellation.cause() != CancelCause.INTERRUPTED
                && (caller.cancellation() != null || cancellation.isReportedBy(thrown)))) {
            IntUnaryOperator correction = correctionFor(thrown, request, response);
            // If none answers, Spring would ask them all again.
            return correction == null ? null : ask(request, response, handler, thrown, correction)
                    .orElseThrow(() -> Bodies.<RuntimeException>rethrow(thrown));
        }
        RuntimeException cause = Objects.requireNonNullElseGet(cancellation.asTimeout(), cancellation::asException);
        cause.addSuppressed(thrown);
        if (response.isCommitted()) {
            throw cause; // A handler would append its answer, and the response would look complete.
        }
        boolean ownFailure = cancellation.isOutrankedBy(thrown);
        if (!ownFailure && Disconnects.hasCancelled(request)) {
            throw cause; // There is nobody to answer, and a handler for every exception would log an error.
        }
        Exception failure = ownFailure ? thrown : cause;
        IntUnaryOperator correction =
                Objects.requireNonNullElse(correctionFor(failure, request, response), IntUnaryOperator.identity());
        Optional<ModelAndView> answer =
                Tasks.shield(TIME_TO_ANSWER, () -> ask(request, response, handler, failure, correction));
        return answer.orElseThrow(() -> ownFailure ? Bodies.<RuntimeException>rethrow(thrown) : cause);
    }

    /** Returns null unless {@code failure} comes from a deadline or a refusal, of this service or of a downstream. */
    private @Nullable IntUnaryOperator correctionFor(
            Throwable failure, HttpServletRequest request, HttpServletResponse response) {
        Throwable own = Problem.causeOf(failure);
        Refusal refusal = downstreams.refusalBehind(failure);
        if (!((refusal == null ? own : refusal.cause()) instanceof Throwable cause)) {
            return null;
        }
        RootScope root = Caller.current() instanceof Caller caller ? caller.root(RootScope.REQUEST) : null;
        if (root != null) {
            root.noteAnswered(cause);
        }
        return status -> {
            if (status != HttpServletResponse.SC_INTERNAL_SERVER_ERROR
                    && !(own != null && Problem.blamesTheClient(status))) {
                return status;
            }
            if (downstreams.refusalBehind(failure) instanceof Refusal still) { // The handler may have had an effect.
                return problems.prepare(still, response);
            }
            return own == null ? status : problems.prepare(Problem.of(own, request, root), response);
        };
    }

    private Optional<ModelAndView> ask(HttpServletRequest request, HttpServletResponse response,
            @Nullable Object handler, Exception failure, IntUnaryOperator correction) {
        HttpServletResponse corrected = new CorrectedResponse(response, correction);
        Optional<ModelAndView> answer = others.get().stream()
                .map(resolver -> resolver.resolveException(request, corrected, handler, failure))
                .filter(Objects::nonNull)
                .findFirst();
        answer.ifPresent(view -> {
            if (view.getStatus() instanceof HttpStatusCode status) {
                view.setStatus(HttpStatusCode.valueOf(correction.applyAsInt(status.value())));
            }
        });
        return answer;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private static final class CorrectedResponse extends HttpServletResponseWrapper {
        private final IntUnaryOperator correction;

        CorrectedResponse(HttpServletResponse response, IntUnaryOperator correction) {
            super(response);
            this.correction = correction;
        }

        @Override
        public void setStatus(int status) {
            super.setStatus(correction.applyAsInt(status));
        }

        @Override
        public void sendError(int status) throws IOException {
            super.sendError(correction.applyAsInt(status));
        }

        @Override
        public void sendError(int status, @Nullable String message) throws IOException {
            super.sendError(correction.applyAsInt(status), message);
        }
    }
}
