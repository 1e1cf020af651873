package dev.coppice.autoconfigure.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.App;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Some of Reactor's publishers are a {@code Callable} too, and one async value can hold another. */
class AsyncValuesTest {
    private static final Map<String, Mono<String>> MONOS = Map.of(
            "just", Mono.just("one"),
            "empty", Mono.empty(),
            "failed", Mono.error(new ResponseStatusException(HttpStatus.CONFLICT)),
            "computed", Mono.fromCallable(() -> "one"));

    private static Map<String, String> answers(String... properties) {
        try (App app = App.start(Values.class, properties)) {
            return Stream.concat(MONOS.keySet().stream(), Stream.of("flux", "entity"))
                    .collect(Collectors.toMap(name -> name, name -> {
                        HttpResponse<String> response = app.get("/" + name);
                        return response.statusCode() + (response.statusCode() == 200 ? " " + response.body() : "");
                    }));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"coppice.web.shedding.enabled=true", "coppice.web.request-timeout=1h"})
    void theyAreAnsweredAsWithoutCoppice(String setting) {
        assertThat(answers(setting)).isEqualTo(answers("coppice.web.enabled=false"))
                .containsEntry("just", "200 one").containsEntry("failed", "409").doesNotContainValue("500");
    }

    @RestController
    static class Values {
        @GetMapping("/{name}")
        Mono<String> mono(@PathVariable("name") String name) {
            return MONOS.get(name);
        }

        @GetMapping("/flux")
        Flux<Integer> flux() {
            return Flux.just(1);
        }

        @GetMapping(path = "/entity", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Mono<ResponseEntity<Flux<String>>> entity() {
            return Mono.just(ResponseEntity.ok(Flux.just("one")));
        }
    }
}
