package dev.coppice.autoconfigure.cutting;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.cutting.Scripted.passTimeUntil;
import static dev.coppice.autoconfigure.cutting.Scripted.profile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.CheckedConsumer;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.test.ManualClock;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Async streams, whose upstream stalls or whose reader leaves. */
class StreamsTest {

    private static final String LAST_CHUNK = "\r\n0\r\n\r\n";

    private final Upstream upstream = new Upstream();
    private App app;

    StreamsTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        upstream.close();
        app.close();
    }

    private void start(String server) {
        app = Scripted.start(List.of(App.WithoutDatabase.class, Streams.class), true, "upstream=" + upstream.url(),
                "test.with=webclient", "test.server=" + server, "coppice.web.cancel-on-disconnect=true",
                "coppice.web.max-in-flight=10");
    }

    static Stream<Arguments> streams() {
        return Stream.of("tomcat", "jetty").flatMap(server -> Stream.of("/emitter", "/body", "/flux")
                .flatMap(path -> Stream.of(true, false).map(begun -> Arguments.of(server, path, begun))));
    }

    private Upstream.Call open(StreamReader reader, boolean begun) throws Exception {
        Upstream.Call call = upstream.next();
        if (begun) {
            call.begin().send("first\n");
            reader.await("first");
        }
        return call;
    }

    @ParameterizedTest
    @MethodSource("streams")
    void aStallCutsItAndItsUpstream(String server, String path, boolean begun) throws Exception {
        start(server);
        try (StreamReader reader = new StreamReader(app, path)) {
            Upstream.Call call = open(reader, begun);
            passTimeUntil(app, reader::hasEnded);

            call.awaitClosed();
            eventually(() -> app.bean(TaskRuntime.class).snapshot().gates().stream()
                    .allMatch(gate -> gate.inUse() == 0));
            if (begun) {
                assertThat(reader.all()).startsWith("HTTP/1.1 200").doesNotEndWith(LAST_CHUNK)
                        .doesNotContain("handled");
            } else {
                assertThat(reader.all()).startsWith("HTTP/1.1 504").contains("handled");
            }
            assertThat(profile(app, "GET " + path).waits()).extracting("subject", "deadlines")
                    .containsExactly(tuple(upstream.host(), 1L));
            assertThat(profile(app, "GET " + path).waits().getFirst().time()).isGreaterThan(Duration.ofSeconds(1));
        }
    }

    @ParameterizedTest
    @MethodSource("streams")
    void soDoesAReaderWhoLeaves(String server, String path, boolean begun) throws Exception {
        start(server);
        try (StreamReader reader = new StreamReader(app, path)) {
            Upstream.Call call = open(reader, begun);
            reader.leave();

            call.awaitClosed();
            assertThat(profile(app, "GET " + path).cancelled()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/emitter", "/body", "/flux"})
    void aSteadyOneOutlastsManyDeadlines(String path) throws Exception {
        start("tomcat");
        try (StreamReader reader = new StreamReader(app, path)) {
            Upstream.Call call = open(reader, true);
            for (int part = 0; part < 5; part++) {
                app.bean(ManualClock.class).advance(Duration.ofSeconds(4));
                call.send("part" + part + "\n");
                reader.await("part" + part);
            }
            call.end();

            assertThat(reader.all()).endsWith(LAST_CHUNK);
            assertThat(profile(app, "GET " + path).succeeded()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/idle/emitter", "/idle/body", "/idle/flux", "/idle/poll"})
    void anIdleOneIsNotCutAndNorIsTheJobThatItsHandlerLeft(String path) throws Exception {
        start("tomcat");
        try (StreamReader reader = new StreamReader(app, path)) {
            Upstream.Call audit = upstream.next();
            app.bean(ManualClock.class).advance(Duration.ofMinutes(1));
            app.bean(Streams.class).news.complete("news");

            assertThat(reader.all()).startsWith("HTTP/1.1 200").contains("news");
            assertThat(audit.isOpen()).isTrue();
        }
    }

    @Test
    void aBroadcasterOutlivesTheSubscriberWhoStartedIt() throws Exception {
        start("tomcat");
        try (StreamReader first = new StreamReader(app, "/broadcast")) {
            Upstream.Call call = open(first, true);
            first.leave();
            assertThat(profile(app, "GET /broadcast").cancelled()).isOne();

            try (StreamReader second = new StreamReader(app, "/broadcast")) {
                eventually(() -> app.bean(Streams.class).subscribers.size() == 2);
                call.send("later\n");
                second.await("later");
            }
        }
    }

    @RestController
    static class Streams {

        final CompletableFuture<String> news = new CompletableFuture<>();
        final List<SseEmitter> subscribers = new CopyOnWriteArrayList<>();
        volatile DeferredResult<String> latest;
        private final RestClient rest;
        private final WebClient web;
        private final Executor executor;

        Streams(RestClient.Builder rest, WebClient.Builder web, @Value("${upstream}") String url,
                @Qualifier("applicationTaskExecutor") Executor executor) {
            this.rest = rest.baseUrl(url).build();
            this.web = web.baseUrl(url).build();
            this.executor = executor;
        }

        private void relay(CheckedConsumer<String, IOException> out) {
            rest.get().exchange((_, response) -> {
                BufferedReader lines = new BufferedReader(new InputStreamReader(response.getBody(), UTF_8));
                for (String line; (line = lines.readLine()) != null; ) {
                    out.accept(line);
                }
                return true;
            });
        }

        @GetMapping("/emitter")
        SseEmitter emitter() {
            SseEmitter emitter = new SseEmitter(0L);
            executor.execute(() -> {
                try {
                    relay(emitter::send);
                } finally {
                    emitter.complete();
                }
            });
            return emitter;
        }

        @GetMapping("/body")
        ResponseEntity<StreamingResponseBody> body(HttpServletResponse response) {
            return ResponseEntity.ok(out -> relay(line -> {
                out.write(line.getBytes(UTF_8));
                response.flushBuffer();
            }));
        }

        @GetMapping(path = "/flux", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Flux<String> flux() {
            return Mono.delay(Duration.ZERO).flatMapMany(_ -> web.get().retrieve().bodyToFlux(String.class));
        }

        @GetMapping("/broadcast")
        SseEmitter broadcast() {
            SseEmitter emitter = new SseEmitter();
            subscribers.add(emitter);
            if (subscribers.size() == 1) {
                executor.execute(() -> relay(line -> subscribers.getLast().send(line)));
            }
            return emitter;
        }

        private void audit() {
            executor.execute(() -> relay(_ -> {}));
        }

        @GetMapping("/idle/emitter")
        SseEmitter idleEmitter() {
            audit();
            SseEmitter emitter = new SseEmitter();
            executor.execute(() -> {
                try {
                    emitter.send(news.join());
                    emitter.complete();
                } catch (IOException gone) {
                    emitter.completeWithError(gone);
                }
            });
            return emitter;
        }

        @GetMapping("/idle/body")
        StreamingResponseBody idleBody() {
            audit();
            return out -> out.write(news.join().getBytes(UTF_8));
        }

        @GetMapping("/idle/flux")
        Flux<String> idleFlux() {
            audit();
            return Mono.fromFuture(news).flux();
        }

        @GetMapping("/idle/poll")
        DeferredResult<String> poll() {
            audit();
            DeferredResult<String> result = new DeferredResult<>();
            latest = result; // The audit can reach this.
            news.thenAccept(result::setResult);
            return result;
        }

        @ExceptionHandler
        ResponseEntity<String> any(Exception failure) {
            return ResponseEntity.internalServerError().contentType(MediaType.TEXT_PLAIN).body("handled");
        }
    }
}
