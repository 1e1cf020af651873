package dev.coppice.autoconfigure.httpclient;

import dev.coppice.spi.Caller;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.util.context.ContextView;

/**
 * Whom a {@code WebClient}'s call is for. The request keeps it, since {@code retryWhen} subscribes again on a thread of
 * Reactor's.
 *
 * @param awaited whether the caller blocks for the result or has returned it. Any other call may outlive its caller.
 * @param deadline by {@link System#nanoTime}, if it is awaited and there is one
 */
record CallOwner(Caller caller, boolean awaited, @Nullable Long deadline) {

    private static final String ATTRIBUTE = CallOwner.class.getName();

    /** Gives a request the place in which it keeps one. */
    static void prepare(WebClient.RequestHeadersSpec<?> request) {
        request.attribute(ATTRIBUTE, new AtomicReference<CallOwner>());
    }

    /** Returns that of a subscription which begins now, or else of an earlier one whose request is still running. */
    @SuppressWarnings("unchecked")
    static @Nullable CallOwner of(ClientRequest request, @Nullable Caller caller, ContextView context, boolean listed) {
        AtomicReference<@Nullable CallOwner> kept =
                (AtomicReference<@Nullable CallOwner>) request.attribute(ATTRIBUTE).orElseGet(AtomicReference::new);
        boolean ownThread = caller != null && caller.equals(Caller.current());
        if (!ownThread && kept.get() instanceof CallOwner earlier && earlier.caller.request() != null
                && (caller == null || caller.equals(earlier.caller))) {
            return earlier;
        }
        if (caller == null) {
            return null;
        }
        boolean blocking = ownThread && isBlocking();
        boolean awaited = blocking || context.hasKey(Caller.class);
        Long deadline = listed && awaited && ownThread
                ? caller.timeForCall(!HttpMethods.isSafe(request.method().name()))
                        .map(left -> System.nanoTime() + left.toNanos()).orElse(null) : null;
        kept.set(new CallOwner(caller, awaited, blocking ? deadline : null)); // A stream outlives its deadline.
        return new CallOwner(caller, awaited, deadline);
    }

    private static boolean isBlocking() {
        return StackWalker.getInstance().walk(frames -> frames.anyMatch(
                frame -> frame.getMethodName().startsWith("block")
                        && frame.getClassName().startsWith("reactor.core.publisher.")));
    }

    @Nullable Duration timeLeft() {
        return deadline == null ? null : Duration.ofNanos(deadline - System.nanoTime());
    }
}
