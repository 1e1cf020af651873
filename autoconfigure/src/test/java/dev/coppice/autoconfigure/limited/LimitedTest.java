package dev.coppice.autoconfigure.limited;

import static dev.coppice.autoconfigure.Support.runner;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.spring.Limited;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class LimitedTest {
    private final ApplicationContextRunner runner = runner().withBean(Client.class).withPropertyValues(
            "spring.threads.virtual.enabled=true", "coppice.limits.stock.permits=1");

    @Test
    void aMethodHoldsAPermitAndItsCheckedExceptionPassesThrough() {
        runner.run(context -> {
            Limit limit = context.getBean(TaskRuntime.class).limit("stock");
            Client client = context.getBean(Client.class);
            assertThat(client.call(limit::inUse)).isOne();
            assertThat(client.later(limit::inUse).get()).isOne();
            assertThatThrownBy(() -> client.call(() -> {
                throw new IOException();
            })).isInstanceOf(IOException.class);
            assertThat(limit.inUse()).isZero();
        });
    }

    @Test
    void anUnknownNameStopsStartUpAndListsTheKnownOnes() {
        runner().withBean(Client.class).withPropertyValues("coppice.limits.price.permits=1").run(context ->
                assertThat(context).getFailure().rootCause().hasMessageContainingAll("@Limited", "stock", "price"));
    }

    @EnableAsync
    static class Client {
        @Limited("stock")
        public int call(Callable<Integer> body) throws Exception {
            return body.call();
        }

        @Async
        @Limited("stock")
        public CompletableFuture<Integer> later(Callable<Integer> body) throws Exception {
            return CompletableFuture.completedFuture(body.call());
        }
    }
}
