package example.overload;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** The service without Coppice. The property {@code peer} puts a limiter of its own in front of each resource. */
@Component
class WithPeers extends HttpFilter implements Service.Calls {
    private final Semaphore inventory = new Semaphore(16, true);
    private final transient Map<String, Guard> guards;

    WithPeers(@Value("${peer}") String peer) {
        guards = switch (peer) {
            case "plain" -> Map.of();
            // A CPU-bound request never finds a bulkhead full that has a place for each carrier.
            case "bulkhead" -> Map.of(
                    "db", bulkhead(10), "page", bulkhead(2), "remote", bulkhead(20),
                    "cpu", bulkhead(Math.max(1, Runtime.getRuntime().availableProcessors() - 1)));
            case "vegas" -> each(VegasLimit::newDefault);
            case "gradient2" -> each(Gradient2Limit::newDefault);
            default -> throw new IllegalArgumentException("There is no peer named " + peer + ".");
        };
    }

    private static Guard bulkhead(int calls) {
        Bulkhead bulkhead = Bulkhead.of("tuned",
                BulkheadConfig.custom().maxConcurrentCalls(calls).maxWaitDuration(Duration.ofMillis(150)).build());
        return () -> bulkhead.tryAcquirePermission() ? Optional.of(bulkhead::onComplete) : Optional.empty();
    }

    private static Map<String, Guard> each(Supplier<Limit> algorithm) {
        return Stream.of("db", "cpu", "page", "remote").collect(Collectors.toMap(resource -> resource, _ -> {
            Limiter<Void> limiter = SimpleLimiter.newBuilder().limit(algorithm.get()).build();
            return () -> limiter.acquire(null).map(listener -> listener::onSuccess);
        }));
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Guard guard = guards.getOrDefault(request.getRequestURI().split("/")[1], () -> Optional.of(() -> {}));
        Optional<Runnable> leave = guard.enter();
        if (leave.isEmpty()) {
            response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
            return;
        }
        try {
            chain.doFilter(request, response);
        } finally {
            leave.get().run();
        }
    }

    @Override
    public void fanOut(int count, Callable<String> call) throws InterruptedException {
        Callable<String> limited = () -> {
            if (inventory.getQueueLength() >= 200 || !inventory.tryAcquire(250, TimeUnit.MILLISECONDS)) {
                throw new RejectedExecutionException();
            }
            try {
                return call.call();
            } finally {
                inventory.release();
            }
        };
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            if (threads.invokeAll(Collections.nCopies(count, limited)).stream()
                    .anyMatch(each -> each.state() != Future.State.SUCCESS)) {
                throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE);
            }
        }
    }

    @Override
    public String remote(Callable<String> call) throws Exception {
        return call.call();
    }

    private interface Guard {

        /** What to run when the request ends, unless it is refused. */
        Optional<Runnable> enter();
    }
}
