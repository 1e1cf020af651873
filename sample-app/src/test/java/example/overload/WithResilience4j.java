package example.overload;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** A retry around a circuit breaker at each hop of the chain, and a bulkhead of the right size at its end. */
@Component
@ConditionalOnProperty(name = "peer", havingValue = "resilience4j")
class WithResilience4j implements Chain.Hop {
    private final boolean last;
    private final Bulkhead bulkhead = Bulkhead.of("database",
            BulkheadConfig.custom().maxConcurrentCalls(2).maxWaitDuration(Duration.ofMillis(150)).build());
    private final CircuitBreaker breaker = CircuitBreaker.of("next",
            CircuitBreakerConfig.custom().waitDurationInOpenState(Duration.ofSeconds(1)).build());
    private final Retry retry = Retry.of("next", RetryConfig.custom().maxAttempts(3).waitDuration(Chain.BACK_OFF)
            .ignoreExceptions(CallNotPermittedException.class).build());

    WithResilience4j(@Value("${next:}") String next) {
        this.last = next.isEmpty();
    }

    @Override
    public String call(Supplier<String> work) {
        try {
            return last ? bulkhead.executeSupplier(work) : retry.executeSupplier(breaker.decorateSupplier(work));
        } catch (BulkheadFullException | CallNotPermittedException refused) {
            throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE);
        }
    }
}
