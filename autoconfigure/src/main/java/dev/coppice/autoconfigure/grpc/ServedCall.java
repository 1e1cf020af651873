package dev.coppice.autoconfigure.grpc;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.RootScope;
import dev.coppice.autoconfigure.retry.Refusal;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import io.grpc.ForwardingServerCall;
import io.grpc.ForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * A call on the server, and the root that is working on it.
 *
 * <ol>
 *   <li>A root is published before the flags are read, and a flag is set before the root is read. So a caller's
 *       cancellation reaches every root, and a call that is cut off is closed once no root works on it.
 *   <li>gRPC's call is not thread-safe, and shutdown closes it from another thread. So what is sent holds the lock, and
 *       is dropped once shutdown has closed it.
 * </ol>
 */
final class ServedCall<Q, R> extends ForwardingServerCall.SimpleForwardingServerCall<Q, R> {

    private static final Duration NO_DEADLINE = ChronoUnit.FOREVER.getDuration();

    private final CallAdvice advice;
    private volatile @Nullable RootScope root;
    private volatile @Nullable Caller tree;
    private volatile @Nullable Throwable thrown;
    private volatile boolean abandoned;
    private volatile boolean hadEffects;
    private volatile boolean cutOff;

    // Written under this.
    private volatile boolean closed;
    private volatile boolean closedByShutdown;

    ServedCall(ServerCall<Q, R> call, CallAdvice advice) {
        super(call);
        this.advice = advice;
    }

    /** Runs one of the call's callbacks, which gRPC never runs at the same time. */
    void run(RootScope next, Runnable callback) {
        root = next;
        if (abandoned) {
            next.abandon();
        }
        try {
            next.run(_ -> {
                Caller current = requireNonNull(Caller.current());
                current.extendTimeout(() -> closed ? NO_DEADLINE : Duration.ZERO); // Its caller has the answer.
                tree = current;
                if (abandoned) {
                    next.abandon(); // One that follows an effect takes no notice of that until it runs.
                }
                callback.run();
            });
        } catch (RuntimeException failure) {
            thrown = failure;
            throw failure;
        } finally {
            if (next.hasEffects()) {
                hadEffects = true;
            }
            root = null;
            if (cutOff) {
                closeForShutdown();
            }
        }
    }

    /** Returns true if any of its roots has done something that cannot be undone. */
    boolean hasEffects() {
        return (root instanceof RootScope running && running.hasEffects()) || hadEffects;
    }

    /** Returns true if its caller must not be told to try again. One that follows a stream is meant to reconnect. */
    private boolean mayBeHalfDone() {
        return !getMethodDescriptor().isIdempotent() && getMethodDescriptor().getType().serverSendsOneMessage()
                && hasEffects();
    }

    boolean isClosed() {
        return closed;
    }

    /** gRPC takes each close by the server for a completion. A service must hear of shutdown's as a cancellation. */
    Listener<Q> tellingOfShutdown(Listener<Q> listener) {
        return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(listener) {
            @Override
            public void onComplete() {
                if (closedByShutdown) {
                    super.onCancel();
                } else {
                    super.onComplete();
                }
            }
        };
    }

    @Override
    public boolean isCancelled() {
        return closedByShutdown || super.isCancelled();
    }

    /** Its caller has cancelled it, or is gone. */
    void abandon() {
        abandoned = true;
        if (root instanceof RootScope running) {
            running.abandon();
        }
    }

    /** The drain is over. A root has been cancelled by then, and may still have something to say. */
    void cutOff() {
        cutOff = true;
        if (root == null) {
            closeForShutdown();
        }
    }

    private synchronized void closeForShutdown() {
        if (!closed) {
            closed = true;
            closedByShutdown = true;
            super.close(mayBeHalfDone() ? Statuses.INCOMPLETE : Statuses.SHUTTING_DOWN, new Metadata());
        }
    }

    @Override
    public synchronized void sendHeaders(Metadata headers) {
        if (!closedByShutdown) {
            super.sendHeaders(headers);
        }
    }

    @Override
    public synchronized void sendMessage(R message) {
        if (!closedByShutdown) {
            super.sendMessage(message);
        }
    }

    @Override
    public synchronized void close(Status status, Metadata trailers) {
        if (!closedByShutdown && !(closed && cancelCause() != null)) { // Work after the answer may be cancelled.
            closed = true;
            advice.addShedding(trailers);
            super.close(status.isOk() ? status : correct(status, trailers), trailers);
        }
    }

    private Status correct(Status status, Metadata trailers) {
        CancelPoint.noteHandled();
        Refusal refusal = advice.refusalBehind(thrown == null ? status.getCause() : thrown, tree);
        Status corrected = Statuses.correct(status, cancelCause(), refusal == null ? thrown : refusal.cause(),
                () -> refusal == null && mayBeHalfDone());
        advice.addPushback(trailers, corrected, refusal, tree);
        return corrected;
    }

    /** A tree that has failed is cancelled too, but that says nothing new. */
    private @Nullable CancelCause cancelCause() {
        return tree instanceof Caller caller && caller.cancellation() instanceof Cancellation cut
                && cut.cause() != CancelCause.SIBLING_FAILED ? cut.cause() : null;
    }
}
