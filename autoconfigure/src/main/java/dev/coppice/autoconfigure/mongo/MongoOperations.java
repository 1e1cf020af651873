package dev.coppice.autoconfigure.mongo;

import static java.util.Objects.requireNonNull;

import com.mongodb.client.MongoClient;
import com.mongodb.client.internal.MongoClientImpl;
import com.mongodb.client.internal.OperationExecutor;
import com.mongodb.internal.TimeoutSettings;
import com.mongodb.internal.operation.AggregateResponseBatchCursor;
import com.mongodb.internal.operation.BatchCursor;
import com.mongodb.internal.operation.FindOperation;
import dev.coppice.Body;
import dev.coppice.autoconfigure.support.NamedWait;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.DirectFieldAccessor;

/**
 * Stands before the executor that all of a client's operations go through. The driver's listeners cannot change a
 * command, and its {@code timeoutMS} would override the timeouts that the application has set.
 */
record MongoOperations(OperationExecutor executor, NamedWait server) implements InvocationHandler {

    /** A write is not told the time left, because one that the server ends can be half done. */
    private static final Set<String> QUERIES = Set.of("FindOperation", "AggregateOperation", "DistinctOperation",
            "CountDocumentsOperation", "EstimatedDocumentCountOperation");
    private static final Pattern NO_EFFECT = Pattern.compile("(List\\w+|AbortTransaction)Operation");
    private static final Set<String> FETCHES = Set.of("hasNext", "next", "tryNext");
    private static final Set<String> STREAMS = Set.of("doStream", "aggregateStream");
    private static final int STREAM_DEPTH = 24;
    /** So that the tree's own timer comes first, and the request is answered as late, not as failed. */
    private static final long SLACK_MILLIS = 50;

    static void install(MongoClient bean) {
        if (bean instanceof MongoClientImpl client) {
            String hosts = client.getSettings().getClusterSettings().getSrvHost() instanceof String name ? name
                    : client.getSettings().getClusterSettings().getHosts().stream().map(Object::toString)
                            .collect(Collectors.joining(","));
            DirectFieldAccessor cluster = new DirectFieldAccessor(
                    requireNonNull(new DirectFieldAccessor(client).getPropertyValue("delegate")));
            cluster.setPropertyValue("operationExecutor", around(
                    (OperationExecutor) requireNonNull(cluster.getPropertyValue("operationExecutor")),
                    new NamedWait("mongodb", hosts)));
        }
    }

    /** The driver makes an executor for each query, so this has to be quicker than Spring's proxies are. */
    private static OperationExecutor around(OperationExecutor executor, NamedWait server) {
        return (OperationExecutor) Proxy.newProxyInstance(OperationExecutor.class.getClassLoader(),
                new Class<?>[] {OperationExecutor.class}, new MongoOperations(executor, server));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given) throws Throwable {
        @Nullable Object[] arguments = given == null ? new Object[0] : given;
        if (method.getName().equals("execute") && Caller.current() instanceof Caller caller) {
            return execute(caller, method, arguments);
        }
        Object result = AopUtils.invokeJoinpointUsingReflection(executor, method, arguments);
        return result instanceof OperationExecutor derived ? around(derived, server) : result;
    }

    private @Nullable Object execute(Caller caller, Method method, @Nullable Object[] arguments) throws Throwable {
        String operation = requireNonNull(arguments[0]).getClass().getSimpleName();
        CancelPoint point = CancelPoint.before(CancelPoint.Kind.MONGODB, operation);
        boolean endless = operation.equals("ChangeStreamOperation")
                || (arguments[0] instanceof FindOperation<?> find && find.getCursorType().isTailable());
        boolean query = QUERIES.contains(operation) && !endless;
        if (!query && !endless && !NO_EFFECT.matcher(operation).matches()) {
            caller.beginEffect("a write to MongoDB");
        } else if (query && (point.during() || caller.cancellation() != null)
                && caller.cancellation() instanceof Cancellation cut
                && (!cut.isNoticed() || cut.graceLeft().isZero())) {
            throw cut.asException();
        }
        OperationExecutor timed = query ? withTheTimeLeft(caller) : executor;
        Object result = await(server, () -> AopUtils.invokeJoinpointUsingReflection(timed, method, arguments));
        point.after();
        return result instanceof BatchCursor<?> cursor ? watched(cursor, endless ? server.forNews() : server) : result;
    }

    private OperationExecutor withTheTimeLeft(Caller caller) {
        TimeoutSettings own = executor.getTimeoutSettings();
        if (own.getTimeoutMS() != null || !(caller.timeForCall(false).orElse(null) instanceof Duration left)
                || isForAStream()) {
            return executor;
        }
        long millis = Math.min(left.toMillis() + SLACK_MILLIS, Integer.MAX_VALUE);
        return own.getMaxTimeMS() != 0 && own.getMaxTimeMS() < millis ? executor
                : executor.withTimeoutSettings(own.withMaxTimeMS(millis));
    }

    /** The server counts a cursor's time over all of its batches, and a download that keeps moving earns more. */
    private static boolean isForAStream() {
        return StackWalker.getInstance().walk(frames -> frames.limit(STREAM_DEPTH).anyMatch(frame ->
                frame.getClassName().equals("org.springframework.data.mongodb.core.MongoTemplate")
                        && STREAMS.contains(frame.getMethodName())));
    }

    private static Object watched(BatchCursor<?> cursor, NamedWait wait) {
        Class<?> type = cursor instanceof AggregateResponseBatchCursor<?> ? AggregateResponseBatchCursor.class
                : BatchCursor.class;
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
            Body<@Nullable Object, Throwable> call = () -> AopUtils.invokeJoinpointUsingReflection(
                    cursor, method, arguments == null ? new Object[0] : arguments);
            return FETCHES.contains(method.getName()) ? await(wait, call) : call.call();
        });
    }

    /** The driver puts an interrupt's flag back, which would break the cleanup that follows. */
    private static @Nullable Object await(NamedWait wait, Body<@Nullable Object, Throwable> call) throws Throwable {
        try {
            return wait.<@Nullable Object, Throwable>around(call);
        } catch (RuntimeException failure) {
            if (Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cut) {
                cut.noteCut(null);
            }
            throw failure;
        }
    }
}
