package dev.coppice.autoconfigure.shutdown;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.runner;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.CancellationToken;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.RuntimeSnapshot;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.HealthCheckValve;
import org.apache.catalina.valves.ValveBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class ShutdownTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void requestsInFlightMaySpawnLaterAndAStreamThatWatchesTheTokenEnds(boolean virtual) throws Exception {
        try (App app = App.start(Slow.class, "spring.threads.virtual.enabled=" + virtual, "management.server.port=0",
                "management.server.address=127.0.0.1", "coppice.shutdown.timeout=1h")) {
            List<CompletableFuture<HttpResponse<String>>> requests =
                    Stream.generate(() -> app.send("/slow")).limit(50).toList();
            app.bean(Slow.class).entered.acquire(50);
            app.context().close();
            assertThat(requests).allSatisfy(request -> assertThat(request.join().body()).isEqualTo("late root"));
        }
    }

    @Test
    void aResponseThatIsWrittenAfterTheGracefulShutdownStillArrives() {
        try (App app = App.start(List.of(App.WithoutDatabase.class, Slow.class, LateWriter.class))) {
            LateWriter writer = app.bean(LateWriter.class);
            CompletableFuture<HttpResponse<String>> request = app.send("/unflushed");
            writer.servletReturned.join();
            app.context().close();
            assertThat(request.join().body()).isEqualTo("buffered");
        }
    }

    @Test
    void aRequestThatAValveAnswersOutsideTheApplicationIsNotKept() {
        List<Class<?>> sources = List.of(App.WithoutDatabase.class, HostHealth.class);
        try (App app = App.start(sources, "server.servlet.context-path=/shop")) {
            assertThat(app.send("/health").join().statusCode()).isEqualTo(200);
            assertThat(app.bean(UnsentResponses.class).unsent()).isZero();
        }
    }

    @Test
    void aRequestThatOutlastsTheDrainIsCancelledAndGetsA503() throws Exception {
        try (App app = App.start(Slow.class, "coppice.shutdown.timeout=60s", "coppice.shutdown.cleanup=59900ms")) {
            CompletableFuture<HttpResponse<String>> request = app.send("/endless");
            app.bean(Slow.class).entered.acquire();
            app.context().close();
            assertThat(request.join().statusCode()).isEqualTo(503);
        }
    }

    @Test
    void duringTheDelayReadinessIsOffAndRequestsAreStillServed() throws Exception {
        try (App app = App.start(Slow.class, "coppice.shutdown.delay=10m", "coppice.shutdown.timeout=1h")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            Thread closer = Thread.ofPlatform().start(app.context()::close);
            eventually(() -> runtime.snapshot().state() == RuntimeSnapshot.State.DRAINING);
            assertThat(app.get("/actuator/health/readiness").statusCode()).isEqualTo(503);
            assertThat(app.get("/quick").body()).isEqualTo("token not cancelled");
            closer.interrupt();
            closer.join();
        }
    }

    @Test
    void drainingAndCancelledTasksFindTheDataSourceOpen() throws InterruptedException {
        AtomicInteger written = new AtomicInteger();
        runner().withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                .withPropertyValues("coppice.shutdown.timeout=60s", "coppice.shutdown.cleanup=59900ms")
                .run(context -> {
                    TaskRuntime runtime = context.getBean(TaskRuntime.class);
                    JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
                    jdbc.execute("create table notes (id int)");
                    CountDownLatch started = new CountDownLatch(2);
                    for (CancellationToken token : List.of(runtime.shutdownToken(), CancellationToken.create())) {
                        runtime.spawnRoot("writer", () -> {
                            started.countDown();
                            catchThrowable(token::await);
                            return written.addAndGet(
                                    Tasks.shield(ofHours(1), () -> jdbc.update("insert into notes values (1)")));
                        });
                    }
                    started.await();
                });
        assertThat(written).hasValue(2);
    }

    @ParameterizedTest
    @CsvSource({",, 25, 5", "10s,, 10, 2", ", 40s, 50, 10", "10s, 40s, 10, 2"})
    void anApplicationsPhaseTimeoutIsStillItsTimeToDrain(String timeout, String phase, long total, long cleanup) {
        MockEnvironment environment = new MockEnvironment();
        environment.setConversionService(new ApplicationConversionService());
        Optional.ofNullable(timeout).ifPresent(value -> environment.setProperty("coppice.shutdown.timeout", value));
        Optional.ofNullable(phase)
                .ifPresent(value -> environment.setProperty("spring.lifecycle.timeout-per-shutdown-phase", value));
        assertThat(ShutdownBudget.of(Support.bind(environment), environment))
                .isEqualTo(new ShutdownBudget(ofSeconds(total), ofSeconds(cleanup), Duration.ZERO));
    }

    @ParameterizedTest
    @CsvSource({"true, 2m, 150", "true, 1s, 25", "false, 2m, 25"})
    void anExecutorsAwaitTerminationPeriodLengthensTheDrain(String await, String period, long total) {
        MockEnvironment environment = new MockEnvironment()
                .withProperty("spring.task.execution.shutdown.await-termination", await)
                .withProperty("spring.task.execution.shutdown.await-termination-period", period);
        assertThat(ShutdownBudget.of(Support.bind(environment), environment).total())
                .isEqualTo(ofSeconds(total));
    }

    @Test
    void closingAChildContextLeavesItsParentsRuntimeRunning() {
        runner().run(parent -> {
            runner().withParent(parent).run(child -> assertThat(child).hasNotFailed());
            assertThat(parent.getBean(TaskRuntime.class).snapshot().state()).isEqualTo(RuntimeSnapshot.State.RUNNING);
        });
    }

    /** Holds a request between its servlet and its write, until shutdown waits for it or has stopped the server. */
    static class LateWriter implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {
        final CompletableFuture<Void> servletReturned = new CompletableFuture<>();
        private final Thread closer = Thread.currentThread();

        @Override
        public void customize(ConfigurableTomcatWebServerFactory factory) {
            factory.addEngineValves(new ValveBase(true) {
                @Override
                public void invoke(Request request, Response response) throws IOException, ServletException {
                    getNext().invoke(request, response);
                    servletReturned.complete(null);
                    eventually(() -> LockSupport.getBlocker(closer) instanceof UnsentResponses
                            || !getState().isAvailable());
                }
            });
        }
    }

    static class HostHealth implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {
        @Override
        public void customize(ConfigurableTomcatWebServerFactory factory) {
            factory.addContextCustomizers(
                    context -> context.getParent().getPipeline().addValve(new HealthCheckValve()));
        }
    }

    @RestController
    static class Slow {
        final Semaphore entered = new Semaphore(0);

        @Autowired
        TaskRuntime runtime;

        @GetMapping("/slow")
        String slow() {
            entered.release();
            runtime.shutdownToken().await();
            return runtime.scope("late", scope -> scope.spawnBlocking("child", () -> "late ").join())
                    + runtime.spawnRoot("root", () -> "root").join();
        }

        @GetMapping("/unflushed")
        void unflushed(HttpServletResponse response) throws IOException {
            response.getWriter().write("buffered");
        }

        @GetMapping("/endless")
        String endless() throws InterruptedException {
            entered.release();
            return waitForever();
        }

        @GetMapping("/quick")
        String quick() {
            return runtime.shutdownToken().isCancelled() ? "token cancelled" : "token not cancelled";
        }
    }
}
