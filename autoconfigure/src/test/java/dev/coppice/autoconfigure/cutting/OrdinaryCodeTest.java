package dev.coppice.autoconfigure.cutting;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static dev.coppice.autoconfigure.cutting.Scripted.passTheDeadline;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.DeadlineExceededException;
import dev.coppice.Limit;
import dev.coppice.OverloadedException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.snapshot.Finding;
import dev.coppice.test.ManualClock;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.server.ResponseStatusException;

/** Code that was never written for cancellation, with a deadline falling in the middle of it. */
@ParameterizedClass(name = "virtual threads: {0}")
@ValueSource(booleans = {true, false})
class OrdinaryCodeTest {

    private static Downstream downstream;
    private static App app;
    private static RestClient client;
    private static JdbcTemplate jdbc;
    private static TransactionTemplate transactions;
    private static Steps steps;

    @Parameter
    boolean virtual;

    @BeforeParameterizedClassInvocation
    static void start(boolean virtual) throws IOException {
        downstream = new Downstream();
        app = Scripted.start(List.of(Application.class, Steps.class), virtual, "coppice.async.enabled=true",
                "spring.http.clients.imperative.factory=" + (virtual ? "jdk" : "reactor"),
                "coppice.web.deadline-header.send=true", "coppice.web.paths[0].pattern=/safe/**",
                "coppice.web.paths[0].safe=true");
        client = app.bean(RestClient.Builder.class).baseUrl("http://" + downstream.host()).build();
        jdbc = app.bean(JdbcTemplate.class);
        transactions = app.bean(TransactionTemplate.class);
        steps = app.bean(Steps.class);
        jdbc.execute("create table step (name varchar)");
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        downstream.close();
        app.close();
    }

    @AfterEach
    void reset() {
        downstream.release();
        downstream.calls.clear();
        jdbc.update("delete from step");
    }

    private static String get(String path) {
        return client.get().uri(path).retrieve().body(String.class);
    }

    private static String post(String path, String body) {
        return client.post().uri(path).body(body).retrieve().body(String.class);
    }

    private static void write(String step) {
        jdbc.update("insert into step values (?)", step);
    }

    private static void commit(String step) {
        transactions.executeWithoutResult(_ -> write(step));
    }

    private static List<String> written() {
        return jdbc.queryForList("select name from step", String.class);
    }

    /** Sends a request, and lets its deadline pass while the downstream holds a call of it. */
    private static CompletableFuture<HttpResponse<String>> late(String method, String path, Callable<Object> handler) {
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, method, path, handler);
        eventually(() -> downstream.calls.toString().contains("held") || answer.isDone());
        passTheDeadline(app);
        return answer;
    }

    private static int statusOnceReleased(String method, Callable<Object> handler) {
        CompletableFuture<HttpResponse<String>> answer = late(method, "/run", handler);
        downstream.release();
        return answer.join().statusCode();
    }

    @Test
    void aClassWhoseInitialiserMakesACallStaysUsable() throws Exception {
        Callable<Object> use = virtual ? () -> OnVirtual.RATES : () -> OnPlatform.RATES;
        assertThat(statusOnceReleased("GET", use)).isEqualTo(200);
        assertThat(Long.parseLong((String) use.call())).as("the time sent downstream").isEqualTo(35_000);
    }

    @Test
    void aCacheAndALazyBeanLoadWithTheirSqlAndTheirCalls() throws Exception {
        for (Callable<Object> use : List.<Callable<Object>>of(
                steps::loadedOnce, steps::loaded, () -> app.context().getBean("lazy"))) {
            assertThat(statusOnceReleased("GET", () -> {
                use.call();
                return waitForever();
            })).isEqualTo(504);
            assertThat(use.call()).isEqualTo("loaded");
            assertThat(downstream.calls).containsExactly("GET /held", "GET /more");
            downstream.calls.clear();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "POST"})
    void aCommitIsFollowedByItsCallbacks(String method) {
        assertThat(statusOnceReleased(method, () -> transactions.execute(_ -> {
            write("order");
            app.context().publishEvent(new Placed());
            return "placed";
        }))).isEqualTo(200);
        assertThat(downstream.calls).containsExactly("GET /held", "POST /webhook placed");
        assertThat(written()).containsExactly("order", "audit");
    }

    @Test
    void aPostThatHasCommittedRunsToItsEndAndSaysSoDownstream() {
        CompletableFuture<HttpResponse<String>> answer = late("POST", "/run", () -> {
            commit("first");
            get("/held");
            commit("second");
            return get("/time-left");
        });
        downstream.release();
        assertThat(answer.join().body()).isEqualTo("30000");
        assertThat(written()).containsExactly("first", "second");
    }

    @Test
    void soDoesOneWhoseFirstEffectIsACallOrAStatementInAutoCommit() {
        assertThat(late("POST", "/run", () -> post("/charge", "held"))).satisfies(answer -> {
            downstream.release();
            assertThat(answer.join().body()).isEqualTo("35000");
        });
        downstream.calls.clear();
        assertThat(statusOnceReleased("PUT", () -> {
            write("first");
            return get("/held");
        })).isEqualTo(200);
    }

    @Test
    void aPostThatHasOnlyReadOrIsInItsFirstTransactionIsCutAndRolledBack() {
        assertThat(late("POST", "/run", () -> {
            transactions.execute(_ -> written());
            return transactions.execute(_ -> {
                write("first");
                return get("/held");
            });
        }).join().statusCode()).isEqualTo(504);
        assertThat(written()).isEmpty();
    }

    @Test
    void aPostThatFallsBackFromACutReadKeepsItsOwnAnswerIfItThenFails() {
        assertThat(late("POST", "/run", () -> {
            catchThrowable(() -> get("/held"));
            commit("first");
            throw new ResponseStatusException(HttpStatus.CONFLICT);
        }).join().statusCode()).isEqualTo(409);
    }

    @Test
    void aPostThatIsCutAndAuditsThatIsStillA504() {
        assertThat(late("POST", "/run", () -> {
            try {
                return get("/held");
            } finally {
                commit("audit");
            }
        }).join().statusCode()).isEqualTo(504);
        assertThat(written()).containsExactly("audit");
    }

    @Test
    void aLaterTransactionOnAConnectionThatHasCommittedStillRollsBack() {
        assertThat(late("GET", "/run", () -> transactions.execute(_ -> {
            write("first");
            jdbc.execute((ConnectionCallback<Object>) connection -> {
                connection.commit();
                return null;
            });
            write("second");
            return catchThrowable(() -> get("/held"));
        })).join().statusCode()).isEqualTo(504);
        assertThat(written()).containsExactly("first");
    }

    @Test
    void aGetStopsInAWebClientsBlock() {
        assertThat(late("GET", "/run", () -> WebClient.create("http://" + downstream.host()).get().uri("/held")
                .retrieve().toBodilessEntity().block()).join().statusCode()).isEqualTo(504);
    }

    @Test
    void aPostToASafePathIsCutAfterAnEffect() {
        assertThat(late("POST", "/safe/run", () -> post("/search", "held")).join().statusCode()).isEqualTo(504);
    }

    @Test
    void aPostThatFallsBackFromACutReadIsStillDoneWhole() {
        CompletableFuture<HttpResponse<String>> answer = late("POST", "/run", () -> {
            catchThrowable(() -> get("/held"));
            commit("first");
            post("/charge", "held");
            commit("second");
            return "whole";
        });
        eventually(() -> downstream.calls.size() == 2);
        app.bean(ManualClock.class).advance(Duration.ofSeconds(25));
        downstream.release();
        assertThat(answer.join().body()).isEqualTo("whole");
        assertThat(written()).containsExactly("first", "second");
    }

    @ParameterizedTest
    @CsvSource({"host, false, 200", "host, true, 200", "strict, false, 500", "strict, true, 500"})
    void afterACommitOnlyABoundThatWasSetRefusesAndThatIsNo503(String name, boolean async, int status) {
        Limit limit = app.bean(TaskRuntime.class).limit(name);
        CompletableFuture<HttpResponse<String>> answer = limit.call(() -> {
            CompletableFuture<HttpResponse<String>> sent = Scripted.send(app, "POST", () -> {
                commit("first");
                Callable<Object> call = () -> limit.call(() -> "done");
                return async ? steps.inTheBackground(call).get() : call.call();
            });
            eventually(() -> limit.waiting() == 1);
            app.bean(ManualClock.class).advance(Duration.ofSeconds(10));
            return sent;
        });
        assertThat(answer.join().statusCode()).isEqualTo(status);
        assertThat(answer.join().headers().firstValue("Retry-After")).isEmpty();
    }

    @Test
    void aRefusalInTheFutureThatAHandlerReturnsIsNo503AfterACommitEither() {
        assertThat(Scripted.send(app, "POST", () -> {
            commit("first");
            return CompletableFuture.failedFuture(new OverloadedException("Full.", "strict", ""));
        }).join().statusCode()).isEqualTo(500);
    }

    @Test
    void aPostThatOutlastsTheOverrunIsCutCountedAndReported() {
        CompletableFuture<HttpResponse<String>> answer = late("POST", "/run", () -> post("/charge", "held"));
        app.bean(ManualClock.class).advance(Duration.ofSeconds(30));
        assertThat(answer.join().statusCode()).isEqualTo(504);
        assertThat(app.finding(Finding.Type.CUT_AFTER_EFFECT).evidence()).contains("POST to " + downstream.host());
        assertThat(app.bean(MeterRegistry.class).get("coppice.roots.cut.after.effect").tag("kind", "request").counter()
                .count()).isOne();
    }

    @Test
    void aFinallyBlockReleasesWhatWasReservedThoughItGoesToTheSameAddress() {
        assertThat(late("GET", "/run", () -> {
            post("/rpc", "reserve");
            try {
                return post("/rpc", "held");
            } finally {
                assertThat(Thread.currentThread().isInterrupted()).isFalse();
                post("/rpc", "release");
            }
        }).join().statusCode()).isEqualTo(504);
        assertThat(downstream.calls).containsExactly("POST /rpc reserve", "POST /rpc held", "POST /rpc release");
    }

    @Test
    void soDoesOneAfterCodeThatHasPutItsInterruptBack() {
        assertThat(late("GET", "/run", () -> {
            try {
                downstream.calls.add("held");
                return waitForever();
            } catch (InterruptedException cut) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(cut);
            } finally {
                get("/release");
            }
        }).join().statusCode()).isEqualTo(504);
        assertThat(downstream.calls).containsExactly("held", "GET /release");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "POST"})
    void aRetryEndsAtOnce(String method) {
        assertThat(late(method, "/run", () -> steps.retriedAfterAnHour(() -> get("/held"))).join().statusCode())
                .isEqualTo(504);
        assertThat(downstream.calls).hasSize(1);
        downstream.calls.clear();
        assertThat(late(method, "/run", () -> steps.retriedAtOnce(() -> get("/held"))).join().statusCode())
                .isEqualTo(504);
        assertThat(downstream.calls).hasSize(1);
    }

    @Test
    void aRepeatOfACutStatementFailsAtOnceAndTheSameOneWithOtherValuesRuns() {
        String sum = "select sum(x * x % 7) from system_range(1, ?)";
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        assertThatThrownBy(() -> {
            try (TaskRuntime real = TaskRuntime.builder().grace(Duration.ofHours(1)).build()) {
                real.runScope("page", Duration.ofMillis(500), _ -> {
                    for (long rows : new long[] {1L << 40, 1L << 40, 1}) {
                        failures.add(catchThrowable(() -> jdbc.queryForObject(sum, Long.class, rows)));
                    }
                    Tasks.checkpoint();
                });
            }
        }).isInstanceOf(DeadlineExceededException.class);
        assertThat(failures.get(1)).hasMessageContaining("has just been cancelled");
        assertThat(failures.get(2)).isNull();
    }

    record Placed() {}

    private static final class OnVirtual {
        static final String RATES = get("/held");
    }

    private static final class OnPlatform {
        static final String RATES = get("/held");
    }

    private static String load() {
        get("/held");
        transactions.execute(_ -> written());
        get("/more");
        return "loaded";
    }

    @EnableAutoConfiguration
    @EnableAsync
    @EnableCaching
    @EnableResilientMethods
    static class Application {
        @Bean
        CacheManager caches() {
            return new ConcurrentMapCacheManager();
        }

        @Bean
        @Lazy
        String lazy() {
            return load();
        }
    }

    static class Steps {
        @Cacheable(cacheNames = "sync", sync = true)
        public String loadedOnce() {
            return load();
        }

        @Cacheable("plain")
        public String loaded() {
            return load();
        }

        @TransactionalEventListener
        public void afterCommit(Placed placed) {
            get("/held");
            post("/webhook", "placed");
            write("audit");
        }

        @Async
        public CompletableFuture<Object> inTheBackground(Callable<Object> call) throws Exception {
            return CompletableFuture.completedFuture(call.call());
        }

        @Retryable(delay = 3_600_000)
        public Object retriedAfterAnHour(Callable<Object> call) throws Exception {
            return call.call();
        }

        @Retryable(delay = 0)
        public Object retriedAtOnce(Callable<Object> call) throws Exception {
            return call.call();
        }
    }
}
