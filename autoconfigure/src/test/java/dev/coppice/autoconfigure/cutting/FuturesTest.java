package dev.coppice.autoconfigure.cutting;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.cutting.Scripted.passTheDeadline;
import static dev.coppice.autoconfigure.cutting.Scripted.passTimeUntil;
import static dev.coppice.autoconfigure.cutting.Scripted.profile;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.autoconfigure.jdbc.Postgres;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.test.ManualClock;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.client.RestClient;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;

/** A request that waits in a future, or returns one. */
class FuturesTest {

    private final Upstream upstream = new Upstream();
    private App app;

    FuturesTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        upstream.close();
        app.close();
    }

    private void start(String... properties) {
        start(true, properties);
    }

    private void start(boolean virtual, String... properties) {
        app = Scripted.start(List.of(App.WithoutDatabase.class, Jobs.class), virtual, properties);
    }

    private String call() {
        return app.bean(RestClient.Builder.class).build().get().uri(upstream.url()).retrieve().body(String.class);
    }

    private AsyncTaskExecutor boots() {
        return app.context().getBean("applicationTaskExecutor", AsyncTaskExecutor.class);
    }

    private CompletableFuture<HttpResponse<String>> get(Callable<Object> handler) {
        return Scripted.send(app, "GET", handler);
    }

    @ParameterizedTest
    @ValueSource(strings = {"join", "get", "blocking pool", "submit", "@Async", "stages", "nested", "returned",
            "returned @Async", "Callable", "WebAsyncTask", "Callable on a platform thread", "DeferredResult"})
    void theDeadlineStopsTheJobAndTheProfileNamesItsWait(String way) throws Exception {
        start(!way.contains("platform"));
        Executor blocking = app.context().getBean("coppiceBlockingExecutor", Executor.class);
        CompletableFuture<HttpResponse<String>> answer = get(() -> switch (way) {
            case "join" -> supplyAsync(this::call, boots()).join();
            case "get" -> supplyAsync(this::call, boots()).get();
            case "blocking pool" -> supplyAsync(this::call, blocking).join();
            case "submit" -> boots().submit(this::call).get();
            case "@Async" -> app.bean(Jobs.class).withAResult(this::call).join();
            case "stages" -> supplyAsync(() -> 1, boots()).thenApplyAsync(_ -> call(), boots()).join();
            case "nested" -> supplyAsync(() -> supplyAsync(this::call, blocking).join(), boots()).join();
            case "returned" -> supplyAsync(this::call, boots());
            case "returned @Async" -> app.bean(Jobs.class).withAResult(this::call);
            case "WebAsyncTask" -> new WebAsyncTask<>(this::call);
            case "DeferredResult" -> {
                DeferredResult<String> result = new DeferredResult<>();
                boots().execute(() -> result.setResult(call()));
                yield result;
            }
            default -> (Callable<String>) this::call;
        });
        Upstream.Call call = upstream.next();
        passTimeUntil(app, answer::isDone);

        assertThat(answer.join().statusCode()).isEqualTo(504);
        call.awaitClosed();
        RootProfile.Figures figures = profile(app, "GET /run");
        assertThat(figures.ended()).isOne();
        assertThat(figures.timedOut()).isOne();
        assertThat(figures.time()).isGreaterThanOrEqualTo(Scripted.DEADLINE);
        assertThat(figures.waits()).extracting("kind", "subject", "deadlines")
                .containsExactly(tuple("http", upstream.host(), 1L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"runAsync", "execute", "submit", "@Async", "a map's loader", "a shield"})
    void aJobThatNobodyWaitsForOutlivesItsRequest(String way) throws Exception {
        start();
        CompletableFuture<String> done = new CompletableFuture<>();
        Runnable job = () -> done.complete(call());
        CompletableFuture<HttpResponse<String>> answer = get(() -> {
            switch (way) {
                case "runAsync" -> runAsync(job, boots());
                case "execute" -> boots().execute(job);
                case "submit" -> boots().submit(job);
                case "@Async" -> app.bean(Jobs.class).withoutAResult(job);
                case "a shield" ->
                    Tasks.shield(Duration.ofHours(1), () -> supplyAsync(() -> done.complete(call()), boots()));
                default -> new ConcurrentHashMap<>()
                        .computeIfAbsent("key", _ -> supplyAsync(() -> done.complete(call()), boots()));
            }
            return new CompletableFuture<>().get();
        });
        Upstream.Call call = upstream.next();
        passTimeUntil(app, answer::isDone);

        assertThat(answer.join().statusCode()).isEqualTo(504);
        call.begin().send("whole").end();
        assertThat(done.get(20, TimeUnit.SECONDS)).isEqualTo("whole");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itsQueryEndsOnTheServer(boolean returned) throws Exception {
        Postgres postgres = Postgres.start();
        try (AutoCloseable _ = postgres.stop()) {
            app = Scripted.start(List.of(WithDatabase.class), true, "spring.datasource.url=" + postgres.url(),
                    "spring.datasource.username=" + Postgres.USER, "spring.datasource.password=" + Postgres.USER);
            JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
            Callable<Boolean> sleeping =
                    () -> !jdbc.queryForList("select 1 from pg_stat_activity where wait_event = 'PgSleep'").isEmpty();
            CompletableFuture<HttpResponse<String>> answer = get(() -> {
                CompletableFuture<?> job = supplyAsync(() -> jdbc.queryForList("select pg_sleep(600)"), boots());
                return returned ? job : job.join();
            });
            eventually(sleeping);
            passTheDeadline(app);

            assertThat(answer.join().statusCode()).isEqualTo(504);
            eventually(() -> !sleeping.call());
        }
    }

    @EnableAutoConfiguration
    static class WithDatabase {}

    @Test
    void aJobWithAResultOutlivesARequestThatWaitsElsewhere() throws Exception {
        start();
        CompletableFuture<CompletableFuture<String>> job = new CompletableFuture<>();
        CompletableFuture<HttpResponse<String>> answer = get(() -> {
            job.complete(supplyAsync(this::call, boots()));
            return Support.waitForever();
        });
        Upstream.Call call = upstream.next();
        passTimeUntil(app, answer::isDone);

        assertThat(answer.join().statusCode()).isEqualTo(504);
        call.begin().send("whole").end();
        assertThat(job.join().join()).isEqualTo("whole");
    }

    @ParameterizedTest
    @ValueSource(strings = {"join", "returned", "Callable"})
    void aPostRunsToItsEndWithItsJob(String way) throws Exception {
        start();
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "POST", () -> switch (way) {
            case "join" -> supplyAsync(this::call, boots()).join();
            case "returned" -> supplyAsync(this::call, boots());
            default -> (Callable<String>) this::call;
        });
        Upstream.Call call = upstream.next();
        passTheDeadline(app);
        passTheDeadline(app);
        call.begin().send("late").end();

        assertThat(answer.join().body()).isEqualTo("late");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itsJobHasItsDeadlinePriorityAndTenantAndItIsCountedOnce(boolean callable) throws Exception {
        start("coppice.web.tenant-header=Shop", "coppice.web.paths[0].pattern=/run",
                "coppice.web.paths[0].priority=critical");
        Supplier<String> work = () -> call() + Tasks.remaining().orElseThrow() + Tasks.priority() + Tasks.tenant();
        app.bean(Scripted.class).handler = () -> callable ? (Callable<String>) work::get : supplyAsync(work, boots());
        CompletableFuture<HttpResponse<String>> answer = app.send("/run", "Shop", "acme");
        Upstream.Call call = upstream.next();
        app.bean(ManualClock.class).advance(Duration.ofSeconds(3));
        call.begin().send("left: ").end();

        assertThat(answer.join().body()).isEqualTo("left: PT2SCRITICALOptional[acme]");
        RootProfile.Figures figures = profile(app, "GET /run");
        assertThat(figures.succeeded()).isEqualTo(figures.ended()).isOne();
        assertThat(figures.time()).isEqualTo(Duration.ofSeconds(3));
        assertThat(figures.rest()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"property", "WebAsyncTask", "DeferredResult"})
    void springsOwnTimeoutStands(String setBy) throws Exception {
        start(setBy.equals("property") ? "spring.mvc.async.request-timeout=10m" : "unused=");
        CompletableFuture<HttpResponse<String>> answer = get(() -> switch (setBy) {
            case "property" -> supplyAsync(this::call, boots());
            case "WebAsyncTask" -> new WebAsyncTask<>(600_000, this::call);
            default -> {
                DeferredResult<String> result = new DeferredResult<>(600_000L);
                boots().execute(() -> result.setResult(call()));
                yield result;
            }
        });
        Upstream.Call call = upstream.next();
        passTheDeadline(app);
        passTheDeadline(app);
        call.begin().send("late").end();

        assertThat(answer.join().body()).isEqualTo("late");
    }

    @Test
    void andItsFallbackIsStillTheAnswer() {
        start();
        assertThat(get(() -> new DeferredResult<>(1L, "fallback")).join().body()).isEqualTo("fallback");
        assertThat(profile(app, "GET /run").ended()).isOne();
    }

    @Test
    void aFailureStillReachesTheApplicationAndCountsOnce() {
        start();
        assertThat(get(() -> CompletableFuture.failedFuture(new IllegalStateException())).join().statusCode())
                .isEqualTo(500);
        assertThat(profile(app, "GET /run").failed()).isOne();
    }

    @EnableAsync
    static class Jobs {

        @Async
        public CompletableFuture<String> withAResult(Supplier<String> work) {
            return CompletableFuture.completedFuture(work.get());
        }

        @Async
        public void withoutAResult(Runnable work) {
            work.run();
        }
    }
}
