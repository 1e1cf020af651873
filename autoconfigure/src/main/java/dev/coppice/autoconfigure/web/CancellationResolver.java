package dev.coppice.autoconfigure.web;

import dev.coppice.CancelCause;
import dev.coppice.Tasks;
import dev.coppice.internal.tree.Bodies;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.Strand;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Libraries report an interrupt as all kinds of exceptions. In a cancelled request, this hands the application's
 * exception handlers what really happened instead, and runs them in a shield so that they can still do I/O.
 */
final class CancellationResolver implements HandlerExceptionResolver, Ordered {

    private static final Duration TIME_TO_ANSWER = Duration.ofSeconds(5);

    private final Supplier<List<HandlerExceptionResolver>> others;

    CancellationResolver(ListableBeanFactory beans) {
        others = SingletonSupplier.of(() -> BeanFactoryUtils
                .beansOfTypeIncludingAncestors(beans, HandlerExceptionResolver.class, true, false).values().stream()
                .filter(resolver -> resolver != this)
                .sorted(AnnotationAwareOrderComparator.INSTANCE)
                .toList());
    }

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        if (!(Strand.currentNode() instanceof ScopeNode scope && scope.isRequest()
                && scope.mark() instanceof Mark mark && mark.cause() != CancelCause.INTERRUPTED)) {
            return null;
        }
        RuntimeException cause = mark.isTimeoutOf(scope) ? scope.deadlineExceeded(mark) : scope.cancellation(mark);
        cause.addSuppressed(thrown);
        if (response.isCommitted()) {
            throw cause; // A handler would append its answer, and the response would look complete.
        }
        boolean ownFailure = Strand.current().outranksCancellation(thrown);
        Optional<ModelAndView> answer = Tasks.shield(TIME_TO_ANSWER, () -> others.get().stream()
                .map(resolver -> resolver.resolveException(request, response, handler, ownFailure ? thrown : cause))
                .filter(Objects::nonNull)
                .findFirst());
        return answer.orElseThrow(() -> ownFailure ? Bodies.<RuntimeException>rethrow(thrown) : cause);
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
