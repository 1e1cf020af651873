package dev.coppice.autoconfigure.resilience4j;

import dev.coppice.snapshot.Finding;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the circuit breakers that refuse calls. */
final class BreakerFindings {

    private BreakerFindings() {}

    static List<Finding> of(List<CircuitBreakerRegistry> registries) {
        return registries.stream().flatMap(registry -> registry.getAllCircuitBreakers().stream())
                .sorted(Comparator.comparing(CircuitBreaker::getName)).map(BreakerFindings::of)
                .filter(Objects::nonNull).toList();
    }

    private static @Nullable Finding of(CircuitBreaker breaker) {
        CircuitBreaker.Metrics calls = breaker.getMetrics();
        String refused = " It has refused " + calls.getNumberOfNotPermittedCalls() + " since.";
        String remedy = "Fix what it protects: the log has the failures. It closes by itself once trial calls succeed.";
        return switch (breaker.getState()) {
            case OPEN -> finding(breaker, "It opened when " + calls.getNumberOfFailedCalls() + " of "
                    + calls.getNumberOfBufferedCalls() + " calls had failed, and " + calls.getNumberOfSlowCalls()
                    + " were slow." + refused, remedy);
            case HALF_OPEN -> calls.getNumberOfNotPermittedCalls() == 0
                    ? null : finding(breaker, "It has been open, and has let trial calls through." + refused, remedy);
            case FORCED_OPEN -> finding(breaker, "It has been forced open." + refused, "Close it when that is safe.");
            default -> null;
        };
    }

    private static Finding finding(CircuitBreaker breaker, String evidence, String remedy) {
        return new Finding(Finding.Type.OPEN_CIRCUIT_BREAKER, breaker.getName(), evidence, remedy);
    }
}
