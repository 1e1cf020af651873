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
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** The service without Coppice. The property {@code peer} puts a limiter of its own in front of each resource. */
@Component
class WithPeers extends HttpFilter implements Service.Calls {
    /** A CPU-bound request never finds a bulkhead full that has a place for each carrier. */
    private static final Map<String, Integer> SIZES = Map.ofEntries(Map.entry("db", 10), Map.entry("page", 2),
            Map.entry("remote", 20), Map.entry("cpu", Math.max(1, Runtime.getRuntime().availableProcessors() - 1)),
            Map.entry("host", 10), Map.entry("executor", 5), Map.entry("async", 10), Map.entry("semaphore", 5),
            Map.entry("heap", 5), Map.entry("lock", 1), Map.entry("monitor", 1), Map.entry("other-pool", 10),
            Map.entry("slow", 20));

    private final Semaphore inventory = new Semaphore(16, true);
    private final transient Map<String, Guard> guards;

    WithPeers(@Value("${peer}") String peer) {
        guards = switch (peer) {
            case "plain", "resilience4j" -> Map.of();
            case "bulkhead" -> each(resource -> bulkhead(SIZES.get(resource)));
            case "vegas" -> each(_ -> limiter(VegasLimit.newDefault()));
            case "gradient2" -> each(_ -> limiter(Gradient2Limit.newDefault()));
            default -> throw new IllegalArgumentException("There is no peer named " + peer + ".");
        };
    }

    private static Guard bulkhead(int calls) {
        Bulkhead bulkhead = Bulkhead.of("tuned",
                BulkheadConfig.custom().maxConcurrentCalls(calls).maxWaitDuration(Duration.ofMillis(150)).build());
        return () -> bulkhead.tryAcquirePermission() ? Optional.of(bulkhead::onComplete) : Optional.empty();
    }

    private static Guard limiter(Limit algorithm) {
        Limiter<Void> limiter = SimpleLimiter.newBuilder().limit(algorithm).build();
        return () -> limiter.acquire(null).map(listener -> listener::onSuccess);
    }

    private static Map<String, Guard> each(Function<String, Guard> guard) {
        return SIZES.keySet().stream().collect(Collectors.toMap(resource -> resource, guard));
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
