package dev.coppice.autoconfigure.grpc;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.LogFactory;

/** Knows the calls that are being served. It is outside the exception handlers, so that it sees their status. */
final class OpenCalls implements ServerInterceptor {

    static final Context.Key<ServedCall<?, ?>> CURRENT = Context.key("coppice-call");

    private final Set<ServedCall<?, ?>> open = ConcurrentHashMap.newKeySet();
    private final CallAdvice advice;
    private volatile boolean cutOff;

    OpenCalls(CallAdvice advice) {
        this.advice = advice;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        ServedCall<Q, R> served = new ServedCall<>(call, advice);
        open.add(served);
        if (cutOff) { // Pairs with cutOff(), which sets its flag and then reads the set.
            served.cutOff();
        }
        Context.current().addListener(ended -> { // A call's context is cancelled however the call ends.
            open.remove(served);
            // At the deadline, the root's own timer tells the reason.
            boolean late = ended.getDeadline() != null && ended.getDeadline().isExpired();
            if (ended.cancellationCause() != null && !late) {
                served.abandon();
            }
        }, Runnable::run);
        return served.tellingOfShutdown(
                Contexts.interceptCall(Context.current().withValue(CURRENT, served), served, headers, next));
    }

    /** The drain is over. */
    void cutOff() {
        cutOff = true;
        long count = open.stream().filter(call -> !call.isClosed()).count();
        open.forEach(ServedCall::cutOff);
        if (count > 0) { // The report counts roots, and an idle stream has none.
            LogFactory.getLog("dev.coppice.grpc").warn("Shutdown has cut off " + count + " open gRPC calls.");
        }
    }
}
