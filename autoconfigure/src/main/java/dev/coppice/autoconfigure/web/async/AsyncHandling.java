package dev.coppice.autoconfigure.web.async;

import static java.util.Objects.requireNonNull;

import dev.coppice.RootScope;
import dev.coppice.TaskAbortedException;
import dev.coppice.autoconfigure.web.response.TimedResponse;
import dev.coppice.autoconfigure.web.server.Disconnects;
import dev.coppice.spi.AsyncRoot;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import jakarta.servlet.ServletRequest;
import java.lang.reflect.Field;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.async.AsyncWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.context.request.async.StandardServletAsyncWebRequest;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;

/**
 * One request, from its handler's async return value to its next dispatch. It joins Spring's async processing to the
 * request's {@link AsyncRoot}, and gives Spring a cut as the request's result.
 */
public final class AsyncHandling implements CallableProcessingInterceptor, DeferredResultProcessingInterceptor {

    private static final String ATTRIBUTE = AsyncHandling.class.getName();
    /** It is null unless the application has set one. Spring has no getter for it. */
    private static final Field TIMEOUT =
            requireNonNull(ReflectionUtils.findField(StandardServletAsyncWebRequest.class, "timeout"));

    static {
        ReflectionUtils.makeAccessible(TIMEOUT);
    }

    final Caller caller;
    final AsyncRoot root;
    private final AsyncWebRequest web;
    private final CompletableFuture<RuntimeException> cut = new CompletableFuture<>();
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();

    // Set before async processing starts.
    private boolean streams;
    private boolean endsByItsResult;
    private boolean begun;
    private @Nullable ResponseBodyEmitter emitter;

    private volatile boolean watched;
    private volatile boolean failedToWrite;

    private AsyncHandling(Caller caller, RootScope scope, AsyncWebRequest web) {
        this.caller = caller;
        this.web = web;
        this.root = scope.startAsync(this::announceCut);
    }

    /** Call it on the request's thread, before Spring handles the return value. */
    static AsyncHandling start(Caller caller, RootScope scope, NativeWebRequest request) {
        WebAsyncManager manager = WebAsyncUtils.getAsyncManager(request);
        AsyncHandling handling = new AsyncHandling(caller, scope, requireNonNull(manager.getAsyncWebRequest()));
        manager.registerCallableInterceptor(ATTRIBUTE, handling);
        manager.registerDeferredResultInterceptor(ATTRIBUTE, handling);
        request.setAttribute(ATTRIBUTE, handling, RequestAttributes.SCOPE_REQUEST);
        if (request.getNativeResponse(TimedResponse.class) instanceof TimedResponse timed) {
            timed.deadline().onWrite(handling.root::noteOutput);
        }
        return handling;
    }

    /** Returns null unless the request's handler has returned an async value, and no dispatch has followed. */
    public static @Nullable AsyncHandling of(ServletRequest request) {
        return (AsyncHandling) request.getAttribute(ATTRIBUTE);
    }

    static boolean hasStarted(NativeWebRequest request) {
        return request.getAttribute(ATTRIBUTE, RequestAttributes.SCOPE_REQUEST) != null;
    }

    /** Hands the request over to the root of its next dispatch. */
    public void resumeIn(RootScope next, ServletRequest request) {
        request.removeAttribute(ATTRIBUTE);
        next.resuming(root);
        over.complete(true);
        if (root.cut() instanceof TaskAbortedException) {
            Disconnects.noteGone(request);
        }
    }

    /** Goes on watching the client's connection, until the next dispatch or the end. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
    public void watch(Disconnects.Watch watch) {
        watch.continueAsync(root::abandon);
        over.thenRun(watch::close);
        watched = true; // Pairs with the error handler: each writes its own field, and then reads the other's.
        if (failedToWrite) {
            root.abandon();
        }
    }

    /** Call it once the return value has been handled, which may have failed or may have waited for the result. */
    void endUnlessAsync() {
        if (!begun || !(web.isAsyncStarted() || WebAsyncUtils.getAsyncManager(web).hasConcurrentResult())) {
            end();
        }
    }

    private void end() {
        over.complete(true);
        root.end();
    }

    /** A stream is cut for a stall even if it has a timeout of Spring's, which bounds only its length. */
    void expectAStream() {
        streams = true;
    }

    /** Has a cut complete the request's {@link DeferredResult}, or else {@code sender}, with the error. */
    void endByItsResult(@Nullable ResponseBodyEmitter sender) {
        endsByItsResult = true;
        emitter = sender;
    }

    /** Runs {@code action} when the request is cut, or at once if it has been. */
    @SuppressWarnings("FutureReturnValueIgnored") // Spring's ways to end a request do not throw.
    void whenCut(Consumer<RuntimeException> action) {
        cut.thenAccept(action);
    }

    private void announceCut() {
        cut.complete(requireNonNull(root.cut()));
    }

    /** Returns what runs {@code work} for the request, and fails with the request's cut if that has stopped it. */
    <T extends @Nullable Object> Callable<T> covering(Callable<T> work) {
        whenCut(_ -> root.stopWork());
        return () -> {
            try {
                return caller.<T, Exception>callOnItsBehalf(false, () -> {
                    T result = work.call();
                    if (streams && requireNonNull(Caller.current()).cancellation() instanceof Cancellation stop
                            && stop.hasStoppedWork()) {
                        throw stop.asException(); // It has swallowed that, and its response would look complete.
                    }
                    return result;
                });
            } catch (Exception failure) {
                throw root.cut() instanceof RuntimeException instead ? instead : failure;
            }
        };
    }

    @Override
    public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
        begin();
    }

    @Override
    public <T> void beforeConcurrentHandling(NativeWebRequest request, DeferredResult<T> result) {
        begin();
    }

    /** Its work is stopped only at the end, or that would race to answer with a failure of its own. */
    @Override
    public <T> void preProcess(NativeWebRequest request, DeferredResult<T> result) {
        if (endsByItsResult) {
            whenCut(emitter == null ? result::setErrorResult : emitter::completeWithError);
        }
    }

    private void begin() {
        begun = true;
        web.addCompletionHandler(this::end);
        web.addErrorHandler(_ -> {
            failedToWrite = true;
            if (watched) {
                root.abandon();
            }
        });
        if (streams || !(web instanceof StandardServletAsyncWebRequest)
                || ReflectionUtils.getField(TIMEOUT, web) == null) {
            root.keepDeadline();
        }
    }
}
