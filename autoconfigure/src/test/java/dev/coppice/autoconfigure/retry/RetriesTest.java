package dev.coppice.autoconfigure.retry;

import static dev.coppice.autoconfigure.retry.Service.thrice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Which calls are retries, and which of those are sent. */
class RetriesTest extends SheddingFixture {

    RetriesTest() throws IOException {}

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

    public static class Order {

        public final List<String> items = new ArrayList<>();
    }
}
