package dev.coppice.autoconfigure.web.server;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.App;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.Filter;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.coyote.AbstractProtocol;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class ServerQueueTest {

    @Test
    void aStampIsUsedOnce() {
        ServerQueue queue = new ServerQueue();
        List<Long> delays = new ArrayList<>();
        Runnable task = ServerQueue.stamped(() -> Collections.addAll(delays, queue.takeDelay(), queue.takeDelay()));
        long handedOver = System.nanoTime();
        eventually(() -> System.nanoTime() - handedOver > TimeUnit.MILLISECONDS.toNanos(10));
        task.run();
        assertThat(delays).map(Long::signum).containsExactly(1, 0);
    }

    @Test
    void aPoolsDelayIsTheAgeOfItsOldestMarker() {
        ServerQueue queue = new ServerQueue();
        List<Runnable> queued = new CopyOnWriteArrayList<>();
        AtomicBoolean hasQueue = new AtomicBoolean();
        queue.watch(queued::add, hasQueue::get);
        assertThat(queue.takeDelay()).isZero();
        hasQueue.set(true);
        eventually(() -> queue.takeDelay() > 0 && queued.size() >= 2);
        queued.getLast().run();
        assertThat(queue.takeDelay()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"tomcat,true", "tomcat,false", "jetty,true", "jetty,false"})
    void theServerKeepsItsKindOfThreadAndItsGauges(String server, boolean virtual) {
        List<String> answers = Stream.of(false, true).map(shedding -> {
            try (App app = App.start(Routes.class, "test.server=" + server, "spring.threads.virtual.enabled=" + virtual,
                    "coppice.web.shedding.enabled=" + shedding, "server." + server + ".threads.max=77")) {
                return app.get("/thread").body() + " " + reportedThreads(app);
            }
        }).toList();
        assertThat(answers.getLast()).startsWith(virtual + " ").endsWith(virtual ? " -1" : " 77")
                .isEqualTo(answers.getFirst());
    }

    /** Tomcat's gauge reads this through an MBean, and any earlier application turns those off for the whole JVM. */
    private static int reportedThreads(App app) {
        if (((WebServerApplicationContext) app.context()).getWebServer() instanceof TomcatWebServer tomcat) {
            return ((AbstractProtocol<?>) tomcat.getTomcat().getConnector().getProtocolHandler()).getMaxThreads();
        }
        Gauge gauge = app.bean(MeterRegistry.class).find("jetty.threads.config.max").gauge();
        return gauge == null ? -1 : (int) gauge.value();
    }

    @Test
    void theWaitForTomcatsExecutorComesOffTheDeadline() {
        try (App app = App.start(HeldExecutor.class, "coppice.web.shedding.enabled=true",
                "coppice.web.request-timeout=50ms")) {
            HeldExecutor executor = app.bean(HeldExecutor.class);
            CompletableFuture<HttpResponse<String>> answer = app.send("/nothing-to-do");
            eventually(() -> !executor.tasks.isEmpty());
            long handedOver = System.nanoTime();
            eventually(() -> System.nanoTime() - handedOver > TimeUnit.MILLISECONDS.toNanos(50));
            executor.open.complete(null);
            assertThat(answer.join().statusCode()).isEqualTo(504);
            assertThat(executor.filtered).isFalse();
        }
    }

    @RestController
    static class Routes {

        @GetMapping("/thread")
        String thread() {
            return Thread.currentThread().isVirtual() + " " + Thread.currentThread().getName().replaceAll("\\d", "");
        }
    }

    static class HeldExecutor {
        final List<Runnable> tasks = new CopyOnWriteArrayList<>();
        final CompletableFuture<Void> open = new CompletableFuture<>();
        final AtomicBoolean filtered = new AtomicBoolean();

        @Bean
        TomcatConnectorCustomizer ownExecutor() {
            return connector -> connector.getProtocolHandler().setExecutor(task -> {
                tasks.add(task);
                open.thenRun(() -> Thread.startVirtualThread(task));
            });
        }

        @Bean
        Filter witness() {
            return (_, _, _) -> filtered.set(true);
        }
    }
}
