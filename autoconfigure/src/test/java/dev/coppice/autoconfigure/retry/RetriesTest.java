package dev.coppice.autoconfigure.retry;

import static dev.coppice.autoconfigure.retry.Service.thrice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Limit;
import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Permit;
import dev.coppice.test.ManualClock;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** A service with only the shedding switch, among services without Coppice. */
class RetriesTest {

    private static App app;
    private final Peer peer = new Peer();

    RetriesTest() throws IOException {}

    @BeforeAll
    static void start() {
        app = Service.start(Object.class, "coppice.web.shedding.enabled=true", "coppice.web.tenant-header=X-Tenant",
                "coppice.limits.one.permits=1", "coppice.limits.one.max-waiters=0",
                "coppice.limits.one.hosts=localhost", "logging.level.org.apache.catalina=off");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @AfterEach
    void stopThePeer() {
        peer.close();
    }

    private static HttpResponse<String> get(Callable<Object> handler, String... headers) {
        return Service.get(app, handler, headers);
    }

    private String call(String client, String body) throws IOException {
        return app.bean(Clients.class).call(client, peer.url() + "/stock", body);
    }

    private String call() throws IOException {
        return call("RestClient on jdk", null);
    }

    private static void pass(Duration time) {
        app.bean(Service.class).nanos.addAndGet(time.toNanos());
    }

    private double retries(String outcome) {
        return app.bean(MeterRegistry.class).get("coppice.retries").tags("host", peer.host(), "outcome", outcome)
                .counter().count();
    }

    private void useUpTheBudget() {
        peer.answer(500);
        for (int request = 0; request < 5; request++) {
            get(() -> thrice(this::call));
        }
        assertThat(peer.arrivals).hasSize(15);
        peer.arrivals.clear();
    }

    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void aRefusalIsNotRetriedBeforeItsTimeAndIsPassedOn(String client) {
        peer.answer(429, "Retry-After", "7");
        for (String body : Arrays.asList(null, "order")) {
            HttpResponse<String> answer = get(() -> thrice(() -> call(client, body)));

            assertThat(answer.statusCode()).isEqualTo(503);
            assertThat(answer.headers().allValues("Retry-After")).containsExactly("7");
        }
        assertThat(peer.arrivals).extracting(Peer.Arrival::method).containsExactly("GET", "POST");
        assertThat(peer.arrivals).extracting(Peer.Arrival::context).containsOnlyNulls();
        assertThat(retries("held")).isEqualTo(4);
    }

    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void aRetryThatIsHeldBackFailsAsTheEarlierCallDid(String client) {
        peer.answer(503, "Retry-After", "1");
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        get(() -> failures.add(catchThrowable(() -> call(client, "order")))
                && failures.add(catchThrowable(() -> call(client, "order"))));

        assertThat(peer.arrivals).hasSize(1);
        assertThat(failures.get(1)).hasSameClassAs(failures.get(0)).hasMessage(failures.get(0).getMessage());
        assertThat(failures.get(1) instanceof WebClientResponseException reactive
                ? reactive.getResponseBodyAsString() : failures.get(1).getMessage()).contains("answer 503");
    }

    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void aHostThatIsDownGetsOnlyTheBudget(String client) {
        peer.close();
        for (int request = 0; request < 8; request++) {
            assertThat(get(() -> thrice(() -> call(client, "order"))).statusCode()).isEqualTo(500);
        }
        assertThat(retries("sent")).isEqualTo(10);
        assertThat(retries("held")).isEqualTo(6);
    }

    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void aPassingFaultIsRetried(String client) {
        peer.script = _ -> new Peer.Answer(peer.arrivals.size() < 3 ? 503 : 200);

        assertThat(get(() -> thrice(() -> call(client, "order"))).body()).isEqualTo("answer 200");
        assertThat(retries("sent")).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void anotherBodyOrAddressIsNoRetry(String client) {
        peer.answer(503, "Retry-After", "5");
        get(() -> {
            catchThrowable(() -> call(client, "Aa"));
            catchThrowable(() -> call(client, "BB")); // It has the same hash code.
            catchThrowable(() -> app.bean(Clients.class).call(client, peer.url() + "/stock?page=2", "BB"));
            return call(client, null);
        });
        assertThat(peer.arrivals).hasSize(4);
    }

    @Test
    void pollingIsNoRetryAlsoAfterAFailureAndWithNoBudgetLeft() {
        useUpTheBudget();
        pass(Duration.ofSeconds(2));
        peer.script = _ -> new Peer.Answer(peer.arrivals.size() == 2 ? 500 : 200);
        get(() -> IntStream.range(0, 8).mapToObj(_ -> catchThrowable(this::call) == null).toList());

        assertThat(peer.arrivals).hasSize(8);
        assertThat(retries("held")).isZero();
    }

    @Test
    void aRetryIsSentOnceItsTimeHasCome() {
        peer.answer(503, "Retry-After", "30");
        get(() -> {
            catchThrowable(this::call);
            pass(Duration.ofSeconds(29));
            catchThrowable(this::call);
            assertThat(peer.arrivals).hasSize(1);
            pass(Duration.ofSeconds(1));
            return call();
        });
        assertThat(peer.arrivals).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {"Fri, 31 Dec 2100 23:59:59 GMT|1", "Fri, 31 Dec 1999 23:59:59 GMT|3",
        "soon|3", "-4|3", "0|3", "99999999999999999999|3"})
    void retryAfterMayBeADateOrMalformed(String value, int arrivals) {
        peer.answer(503, "Retry-After", value);

        assertThat(get(() -> thrice(this::call)).statusCode()).isEqualTo(503);
        assertThat(peer.arrivals).hasSize(arrivals);
    }

    @Test
    void everyKindOfRetryIsCovered() {
        peer.answer(503, "Retry-After", "1");
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        WebClient reactive = app.bean(WebClient.Builder.class).build();
        Supplier<Mono<String>> retried = () -> reactive.post().uri(peer.url()).bodyValue(Map.of("id", 1)).retrieve()
                .bodyToMono(String.class).retryWhen(Retry.fixedDelay(2, Duration.ofMillis(1)));
        List<Callable<Object>> handlers = List.of(
                () -> new RetryTemplate(RetryPolicy.builder().delay(Duration.ZERO).build()).execute(this::call),
                () -> io.github.resilience4j.retry.Retry.of("stock", io.github.resilience4j.retry.RetryConfig.custom()
                        .waitDuration(Duration.ZERO).build()).executeCallable(this::call),
                () -> runtime.scope("page", scope -> scope.spawn("stock", () -> thrice(this::call)).join()),
                () -> runtime.hedge("stock", Duration.ofHours(1), 3, this::call),
                () -> app.bean(AsyncTaskExecutor.class).submit(() -> thrice(this::call)).get(),
                () -> (Callable<String>) () -> thrice(this::call),
                () -> retried.get().block(),
                retried::get);
        for (Callable<Object> handler : handlers) {
            peer.arrivals.clear();
            pass(Duration.ofMinutes(1));

            assertThat(get(handler).statusCode()).as("handler %d", handlers.indexOf(handler)).isEqualTo(503);
            assertThat(peer.arrivals).as("handler %d", handlers.indexOf(handler)).hasSize(1);
        }
    }

    @Test
    void apachesOwnRetryComesOutOfTheBudget() {
        peer.answer(Peer.BROKEN);
        for (int request = 0; request < 12; request++) {
            get(() -> call(Clients.RETRYING_APACHE, null));
        }
        assertThat(peer.arrivals).hasSize(22);
    }

    @Test
    void apacheSitsOutAPauseUnlessThatEndsAfterTheDeadline() {
        peer.script = _ -> new Peer.Answer(peer.arrivals.size() == 1 ? 503 : 200, Map.of("Retry-After", "1"));
        assertThat(get(() -> call(Clients.RETRYING_APACHE, null)).statusCode()).isEqualTo(200);

        peer.answer(503, "Retry-After", "3600");
        assertThat(get(() -> app.bean(TaskRuntime.class).scope("stock", Duration.ofMinutes(1),
                _ -> call(Clients.RETRYING_APACHE, null))).statusCode()).isEqualTo(503);
        assertThat(peer.arrivals).hasSize(3);
    }

    @Test
    void aRefusalOfAnOverloadedHostIsNotRetriedThoughThereIsBudget() {
        peer.script = _ -> new Peer.Answer(peer.arrivals.size() % 2 == 1 ? 503 : 200);
        for (int request = 0; request < 40; request++) {
            get(this::call);
        }
        assertThat(get(() -> thrice(this::call)).statusCode()).isEqualTo(503);
        assertThat(retries("sent")).isZero();
    }

    @Test
    void aHedgeComesOutOfTheBudgetAndLeavesTheFirstAttemptsFailure() {
        useUpTheBudget();
        peer.script = _ -> {
            Support.eventually(() -> retries("held") == 1);
            return new Peer.Answer(404);
        };
        HttpResponse<String> answer = get(() -> catchThrowable(
                () -> app.bean(TaskRuntime.class).hedge("stock", Duration.ofMillis(1), 2, this::call)).getMessage());

        assertThat(answer.body()).startsWith("404");
        assertThat(peer.arrivals).hasSize(1);
    }

    @Test
    void workThatMustFinishKeepsAllItsRetries() {
        useUpTheBudget();
        peer.answer(503, "Retry-After", "9");
        HttpResponse<String> afterAnEffect = get(() -> {
            Caller.current().noteEffect("a commit");
            return thrice(this::call);
        });
        get(() -> Tasks.shield(Duration.ofMinutes(1), () -> thrice(this::call)));
        catchThrowable(() -> app.bean(TaskRuntime.class).rootScope(RootScope.MESSAGE, "orders")
                .call(_ -> thrice(this::call)));

        assertThat(afterAnEffect.statusCode()).isEqualTo(500);
        assertThat(peer.arrivals).hasSize(9);
    }

    @Test
    void aRefusalAfterAPostThatSucceededOrMayHaveIsNotPassedOn() {
        for (int first : List.of(200, 500)) {
            peer.script = arrival -> new Peer.Answer(arrival.body().equals("first") ? first : 503);

            assertThat(get(() -> {
                catchThrowable(() -> call("RestClient on jdk", "first"));
                return call("RestClient on jdk", "second");
            }).statusCode()).isEqualTo(500);
        }
    }

    @Test
    void aCallAfterAPostThatMayHaveBeenAppliedKeepsItsRetries() {
        useUpTheBudget();
        get(() -> {
            catchThrowable(() -> thrice(() -> call("RestClient on jdk", "charge")));
            return thrice(() -> call("RestClient on jdk", "refund"));
        });
        assertThat(peer.arrivals).extracting(Peer.Arrival::body)
                .containsExactly("charge", "refund", "refund", "refund");
    }

    @Test
    void aCommitIsNotMistakenForAPostThatReactorHasRetried() {
        peer.answer(503);

        assertThat(get(() -> {
            Caller.current().noteEffect("a commit");
            return app.bean(WebClient.Builder.class).build().post().uri(peer.url()).retrieve().bodyToMono(String.class)
                    .retryWhen(Retry.fixedDelay(2, Duration.ofMillis(1))).block();
        }).statusCode()).isEqualTo(500);
    }

    @Test
    void aBodyThatCanBeWrittenOnlyOnceIsSentWhole() {
        peer.answer(500);
        RestClient client = app.bean(RestClient.Builder.class).build();
        get(() -> Stream.of("first", "second").map(item -> catchThrowable(() -> client.post().uri(peer.url())
                .body(Map.of("items", List.of(item).iterator())).retrieve().toBodilessEntity()) != null).toList());

        assertThat(peer.arrivals).extracting(Peer.Arrival::body)
                .containsExactly("{\"items\":[\"first\"]}", "{\"items\":[\"second\"]}");
    }

    @Test
    void aWebClientsBodyIsComparedByItsStateAndNotByItsEquals() {
        peer.answer(503, "Retry-After", "5");
        WebClient client = app.bean(WebClient.Builder.class).build();
        Consumer<Order> send = order -> catchThrowable(
                () -> client.post().uri(peer.url()).bodyValue(order).retrieve().toBodilessEntity().block());
        get(() -> {
            Order order = new Order();
            send.accept(order);
            send.accept(new Order());
            order.items.add("tea");
            send.accept(order);
            return "done";
        });
        assertThat(peer.arrivals).extracting(Peer.Arrival::body)
                .containsExactly("{\"items\":[]}", "{\"items\":[\"tea\"]}");
    }

    @Test
    void aFailureOfTheApplicationsOwnAfterAFallbackIsLeftAsItIs() {
        peer.answer(503);

        assertThat(get(() -> {
            catchThrowable(this::call);
            throw new IllegalStateException("No product at /products/503 or 15030.");
        }).statusCode()).isEqualTo(500);
    }

    @Test
    void aRefusalThatMayBeAPassingFaultDoesNotKeepTheCallerFromRetrying() {
        peer.answer(503);

        assertThat(get(this::call).headers().firstValue("Retry-After")).isEmpty();
        assertThat(get(() -> thrice(this::call)).headers().firstValue("Retry-After")).isPresent();
    }

    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void aLimitsOwnRefusalIsNotRetried(String client) {
        Limit limit = app.bean(TaskRuntime.class).limit("one");
        Callable<Object> call = () -> app.bean(Clients.class).call(client, peer.unlistedUrl(), null);
        Permit held = limit.call(Permit::keep);
        HttpResponse<String> answer = get(() -> {
            catchThrowable(call::call);
            held.release(Permit.Outcome.SUCCEEDED);
            return call.call();
        });

        assertThat(answer.statusCode()).isEqualTo(503);
        assertThat(peer.arrivals).isEmpty();
        assertThat(get(call).statusCode()).isEqualTo(200);
    }

    @Test
    void theBackOffOfAPostIsNoEffectButTheTimeBeforeAnotherCallIs() {
        try (App timed = Service.start(Timed.class, "coppice.web.shedding.enabled=true", "coppice.limits.one.permits=1",
                "coppice.limits.one.hosts=127.0.0.1")) {
            Permit held = timed.bean(TaskRuntime.class).limit("one").call(Permit::keep);
            Callable<Object> call = () -> timed.bean(Clients.class).call("OkHttp", peer.url(), "order");
            timed.bean(Service.class).handler = () -> {
                catchThrowable(call::call);
                timed.bean(Timed.class).clock.advance(Duration.ofSeconds(1));
                return call.call();
            };

            assertThat(timed.call("POST", "/run", "").statusCode()).isEqualTo(503);

            timed.bean(Service.class).handler = () -> {
                catchThrowable(call::call);
                timed.bean(Timed.class).clock.advance(Duration.ofSeconds(1));
                return thrice(() -> timed.bean(Clients.class).call("OkHttp", peer.url() + "/other", null));
            };
            assertThat(timed.call("POST", "/run", "").statusCode()).isEqualTo(500);
            held.release(Permit.Outcome.SUCCEEDED);
        }
    }

    @Test
    void aHostThatRefusesMostCallsIsSentFewUntilOneSucceeds() {
        peer.script = arrival -> new Peer.Answer("small".equals(arrival.body()) ? 200 : 503);
        for (int request = 0; request < 150; request++) {
            assertThat(get(this::call).statusCode()).isEqualTo(503);
        }
        assertThat(peer.arrivals).hasSizeLessThan(90);
        assertThat(get(() -> call("RestClient on jdk", "small"), "X-Tenant", "small").statusCode()).isEqualTo(200);

        peer.answer(200);
        pass(Duration.ofMillis(500));
        for (int request = 0; request < 10; request++) {
            assertThat(get(this::call).statusCode()).isEqualTo(200);
        }
    }

    @Test
    void aStormIsAFindingThatNamesItsSource() {
        peer.answer(500);
        for (int request = 0; request < 10; request++) {
            get(() -> thrice(this::call));
        }
        assertThat(app.bean(TaskRuntime.class).snapshot().findings())
                .filteredOn(finding -> finding.subject().equals(peer.host())).singleElement().satisfies(finding -> {
                    assertThat(finding.type()).isEqualTo(Finding.Type.RETRY_STORM);
                    assertThat(finding.evidence()).isEqualTo("Calls to " + peer.host() + " were repeated 20 times for "
                            + "10 first attempts, by GET /run. 10 of those retries were held back.");
                });
    }

    @Test
    void aHandlerKeepsItsAnswerUnlessThatIs500AndWithoutTheSwitchNothingChanges() {
        peer.answer(503, "Retry-After", "4");
        try (App handled = Service.start(Handlers.class, "coppice.web.shedding.enabled=true");
                App off = Service.start(Object.class)) {
            HttpResponse<String> caught = Service.get(handled, this::call);
            assertThat(caught.statusCode()).isEqualTo(503);
            assertThat(caught.body()).isEqualTo("Sorry");
            assertThat(caught.headers().firstValue("Retry-After")).hasValue("4");
            assertThat(Service.get(handled, () -> call("feignOnApache", null)).statusCode()).isEqualTo(502);

            peer.arrivals.clear();
            assertThat(Service.get(off, () -> thrice(() -> off.bean(Clients.class).call("OkHttp", peer.url(), null)))
                    .statusCode()).isEqualTo(500);
            assertThat(peer.arrivals).hasSize(3);
        }
    }

    static class Timed {

        final ManualClock clock = new ManualClock();

        @Bean
        TaskRuntime runtime() {
            return clock.build(TaskRuntime.builder().limit("one", 1, 0, Duration.ofSeconds(1)));
        }
    }

    public static class Order {

        public final List<String> items = new ArrayList<>();
    }

    @RestControllerAdvice
    static class Handlers {

        @ExceptionHandler
        ResponseEntity<String> any(Exception failure) {
            return ResponseEntity.status(failure instanceof feign.FeignException ? 502 : 500).body("Sorry");
        }
    }
}
