package dev.coppice.autoconfigure.web.async;

import static java.util.Objects.requireNonNull;

import dev.coppice.RootScope;
import dev.coppice.internal.util.Bodies;
import dev.coppice.spi.Caller;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.MethodParameter;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandlerComposite;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * Sees each async value that a handler returns, ties it to its request, and passes it to the handler that would have
 * had it. Spring asks this kind of handler first.
 */
public final class AsyncReturnValues implements AsyncHandlerMethodReturnValueHandler {

    private static final boolean REACTOR =
            ClassUtils.isPresent("reactor.core.publisher.Flux", AsyncReturnValues.class.getClassLoader());

    private final Supplier<Optional<HandlerMethodReturnValueHandler>> others;

    public AsyncReturnValues(ObjectProvider<RequestMappingHandlerAdapter> adapters) {
        others = SingletonSupplier.of(() -> adapters.stream()
                .flatMap(adapter -> Stream.ofNullable(adapter.getReturnValueHandlers()))
                .filter(handlers -> handlers.contains(this)).findFirst()
                .map(handlers -> new HandlerMethodReturnValueHandlerComposite()
                        .addHandlers(handlers.stream().filter(handler -> handler != this).toList())));
    }

    @Override
    public boolean isAsyncReturnValue(@Nullable Object value, MethodParameter type) {
        boolean async = value instanceof ResponseEntity<?> entity
                ? entity.getBody() instanceof Object body && mayStream(body.getClass())
                : value != null && isAsync(value.getClass());
        return async && others.get().isPresent();
    }

    @Override
    public boolean supportsReturnType(MethodParameter type) {
        return (isAsync(type.getParameterType()) || ResponseEntity.class.isAssignableFrom(type.getParameterType()))
                && others.get().isPresent();
    }

    private static boolean isAsync(Class<?> type) {
        return CompletionStage.class.isAssignableFrom(type) || Callable.class.isAssignableFrom(type)
                || DeferredResult.class.isAssignableFrom(type) || WebAsyncTask.class.isAssignableFrom(type)
                || mayStream(type);
    }

    private static boolean mayStream(Class<?> type) {
        return ResponseBodyEmitter.class.isAssignableFrom(type) || StreamingResponseBody.class.isAssignableFrom(type)
                || (REACTOR && ReactiveValues.includes(type));
    }

    @Override
    public void handleReturnValue(@Nullable Object value, MethodParameter type, ModelAndViewContainer view,
            NativeWebRequest request) throws Exception {
        HandlerMethodReturnValueHandler next = others.get().orElseThrow();
        if (!(isAsyncReturnValue(value, type) && Caller.current() instanceof Caller caller
                && caller.root(RootScope.REQUEST) instanceof RootScope root) || AsyncHandling.hasStarted(request)) {
            next.handleReturnValue(value, type, view, request);
            return;
        }
        AsyncHandling handling = AsyncHandling.start(caller, root, request);
        try {
            Object tied = value instanceof ResponseEntity<?> entity
                    ? new ResponseEntity<>(tie(requireNonNull(entity.getBody()), handling, request),
                            entity.getHeaders(), entity.getStatusCode())
                    : tie(requireNonNull(value), handling, request);
            next.handleReturnValue(tied, type, view, request);
        } finally {
            handling.endUnlessAsync();
        }
    }

    private static Object tie(Object value, AsyncHandling handling, NativeWebRequest request) {
        if (value instanceof DeferredResult<?> || mayStream(value.getClass())) {
            handling.root.expectIdleTimes(Captures.of(value));
        }
        if (REACTOR && ReactiveValues.includes(value.getClass())) { // First, since Mono.just is a Callable too.
            return ReactiveValues.tie(value, handling);
        }
        switch (value) {
            case Callable<?> callable -> {
                return handling.covering(callable);
            }
            case StreamingResponseBody body -> {
                return covering(body, handling);
            }
            case WebAsyncTask<?> task -> // A copy would lose its callbacks, which have no getters.
                new DirectFieldAccessor(task).setPropertyValue("callable", handling.covering(task.getCallable()));
            case ResponseBodyEmitter emitter -> {
                request.setAttribute(Streams.ENDING, (Runnable) emitter::complete, RequestAttributes.SCOPE_REQUEST);
                handling.expectAStream();
                handling.endByItsResult(emitter);
            }
            default -> handling.endByItsResult(null); // A future or a DeferredResult.
        }
        return value;
    }

    private static StreamingResponseBody covering(StreamingResponseBody body, AsyncHandling handling) {
        handling.expectAStream();
        return out -> {
            try {
                handling.covering(() -> {
                    body.writeTo(out);
                    return true;
                }).call();
            } catch (Exception failure) {
                throw Bodies.<RuntimeException>rethrow(failure);
            }
        };
    }
}
