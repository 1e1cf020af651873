package dev.coppice.autoconfigure.resilience4j;

import dev.coppice.spi.Caller;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import jakarta.servlet.AsyncContext;
import java.util.Map;

/** A retry that gives up for a cancelled caller, and throws the attempt's failure. */
record RetryView(Retry retry) implements Retry {

    @Override
    public <T> Context<T> context() {
        return new Attempts<>(retry.context());
    }

    @Override
    public <T> AsyncContext<T> asyncContext() {
        return retry.asyncContext();
    }

    @Override
    public String getName() {
        return retry.getName();
    }

    @Override
    public RetryConfig getRetryConfig() {
        return retry.getRetryConfig();
    }

    @Override
    public Map<String, String> getTags() {
        return retry.getTags();
    }

    @Override
    public EventPublisher getEventPublisher() {
        return retry.getEventPublisher();
    }

    @Override
    public Metrics getMetrics() {
        return retry.getMetrics();
    }

    private record Attempts<T>(Context<T> context) implements Context<T> {

        @Override
        public void onError(Exception failure) throws Exception {
            throwIfCancelled(failure);
            context.onError(failure);
        }

        @Override
        public void onRuntimeError(RuntimeException failure) {
            throwIfCancelled(failure);
            context.onRuntimeError(failure);
        }

        private static <X extends Exception> void throwIfCancelled(X failure) throws X {
            if (Caller.current() instanceof Caller caller && caller.cancellation() != null) {
                throw failure;
            }
        }

        @Override
        public boolean onResult(T result) {
            return context.onResult(result);
        }

        @Override
        public void onComplete() {
            context.onComplete();
        }
    }
}
