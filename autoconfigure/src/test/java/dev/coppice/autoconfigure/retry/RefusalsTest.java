package dev.coppice.autoconfigure.retry;

import static dev.coppice.autoconfigure.retry.Service.thrice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Permit;
import dev.coppice.test.ManualClock;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.util.retry.Retry;

/** What becomes of a downstream's refusal, and of this service's own. */
class RefusalsTest extends SheddingFixture {

    RefusalsTest() throws IOException {}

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
    void aCommitIsNotMistakenForAPostThatReactorHasRetried() {
        peer.answer(503);

        assertThat(get(() -> {
            Caller.current().noteEffect("a commit");
            return app.bean(WebClient.Builder.class).build().post().uri(peer.url()).retrieve().bodyToMono(String.class)
                    .retryWhen(Retry.fixedDelay(2, Duration.ofMillis(1))).block();
        }).statusCode()).isEqualTo(500);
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

    @ParameterizedTest
    @ValueSource(strings = {"RestClient on jdk", "WebClient on jdk", "feignOnApache", "OkHttp"})
    void aThrottledCallFailsAsARefusedOneDoesSoThatAFallbackApplies(String client) {
        peer.answer(429, "Retry-After", "2");
        Set<String> failures = new HashSet<>();
        for (int request = 0; request < 60; request++) {
            failures.add(get(() -> catchThrowable(() -> call(client, null)).getClass().getName()).body());
            assertThat(get(() -> call(client, null)).headers().firstValue("Retry-After")).hasValue("2");
        }
        assertThat(peer.arrivals).hasSizeLessThan(100);
        assertThat(failures).hasSize(1);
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

    @RestControllerAdvice
    static class Handlers {

        @ExceptionHandler
        ResponseEntity<String> any(Exception failure) {
            return ResponseEntity.status(failure instanceof feign.FeignException ? 502 : 500).body("Sorry");
        }
    }
}
