package dev.coppice.autoconfigure.httpclient;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.inATask;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskCancelledException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.io.ConnectionEndpoint;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.core5.util.Timeout;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.autoconfigure.ClientHttpRequestFactoryBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** {@code RestClient} on Apache HttpClient, with a pool of five that the application has set itself. */
class LeaseTest {
    private static App app;
    private static TaskRuntime runtime;
    private static RestClient client;
    private static final Pool POOL = new Pool();

    @BeforeAll
    static void start() {
        app = App.start(Downstream.class);
        runtime = app.bean(TaskRuntime.class);
        client = app.bean(RestClient.Builder.class).baseUrl(app.uri("/slow")).build();
        call();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @AfterEach
    void noConnectionIsLost() {
        eventually(() -> runtime.snapshot().tasks().live() == 0);
        assertThat(POOL.getTotalStats().getLeased()).isZero();
    }

    private static String call() {
        return client.get().retrieve().body(String.class);
    }

    @Test
    void aCancellationJustAfterTheConnectionIsGranted() {
        CompletableFuture<Void> granted = new CompletableFuture<>();
        POOL.pauseNext.set(granted);
        Task<String> task = runtime.spawnRoot("call", () -> call());
        granted.join();
        task.cancel();
        assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
    }

    @Test
    void thousandsOfCallsWithShortDeadlines() {
        Set<Boolean> outcomes = ConcurrentHashMap.newKeySet();
        runtime.runScope("load", scope -> IntStream.range(0, 40).forEach(_ -> scope.spawn("caller", () -> {
            for (int i = 0; i < 100; i++) {
                Duration timeout = i % 50 == 0 ? ofHours(1) : ofMillis(ThreadLocalRandom.current().nextInt(20, 60));
                outcomes.add(catchThrowable(() -> runtime.scope("call", timeout, _ -> call())) == null);
            }
        })));
        assertThat(outcomes).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void somebodyElsesInterruptCancelsTheScope() {
        Throwable thrown = inATask(runtime, _ -> runtime.scope("call", _ -> {
            Thread.currentThread().interrupt();
            return call();
        }));
        assertThat(thrown).isInstanceOf(TaskCancelledException.class);
    }

    @Test
    void cleanupCanStillCall() {
        assertThat(inATask(runtime, cancel -> {
            cancel.run();
            catchThrowable(Tasks::checkpoint);
            assertThat(call()).isEqualTo("answer");
        })).isNull();
    }

    /** Can hold a waiter that has been granted its connection, until it is interrupted or its lease is cancelled. */
    static final class Pool extends PoolingHttpClientConnectionManager {
        final AtomicReference<CompletableFuture<Void>> pauseNext = new AtomicReference<>();

        @Override
        public LeaseRequest lease(String id, HttpRoute route, Timeout timeout, Object state) {
            LeaseRequest lease = super.lease(id, route, timeout, state);
            CompletableFuture<Void> granted = pauseNext.getAndSet(null);
            CountDownLatch cancelled = new CountDownLatch(1);
            return granted == null ? lease : new LeaseRequest() {
                @Override
                public ConnectionEndpoint get(Timeout wait)
                        throws InterruptedException, ExecutionException, TimeoutException {
                    granted.complete(null);
                    cancelled.await();
                    return lease.get(wait);
                }

                @Override
                public boolean cancel() {
                    cancelled.countDown();
                    return lease.cancel();
                }
            };
        }
    }

    @RestController
    static class Downstream {
        @Bean
        ClientHttpRequestFactoryBuilderCustomizer<HttpComponentsClientHttpRequestFactoryBuilder> ownPool() {
            return builder -> builder.withHttpClientCustomizer(apache -> apache.setConnectionManager(POOL));
        }

        @GetMapping("/slow")
        String slow() {
            Tasks.sleep(ofMillis(5));
            return "answer";
        }
    }
}
