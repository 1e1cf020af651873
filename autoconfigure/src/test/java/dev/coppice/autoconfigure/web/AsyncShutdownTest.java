package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.InstanceOfAssertFactories.COLLECTION;

import dev.coppice.ShutdownReport;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.web.async.AsyncRequests;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

@ParameterizedClass
@ValueSource(strings = {"tomcat", "jetty"})
class AsyncShutdownTest {
    @Parameter
    String server;

    private App start(String... settings) {
        return App.start(Waiting.class, Stream.concat(Stream.of(settings), Stream.of("test.server=" + server))
                .toArray(String[]::new));
    }

    private static CompletableFuture<HttpResponse<String>> open(App app, String path) throws InterruptedException {
        CompletableFuture<HttpResponse<String>> response = app.send(path);
        app.bean(Waiting.class).dispatched.acquire();
        return response;
    }

    @Test
    void eventStreamsEndCleanlyAtOnceAndAreReported() throws Exception {
        try (App app = start("coppice.shutdown.timeout=1h")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            Waiting waiting = app.bean(Waiting.class);
            List<CompletableFuture<HttpResponse<String>>> streams =
                    List.of(open(app, "/events"), open(app, "/silent"), open(app, "/raw"));
            app.context().close();
            assertThat(streams).extracting(stream -> stream.join().body())
                    .containsExactly("data: first\n\n", "", "data:raw\n\n");
            assertThat(streams).allSatisfy(stream -> assertThat(stream.join().headers().firstValue("Content-Type"))
                    .get().asString().startsWith("text/event-stream"));
            assertThat(waiting.completions).hasValue(2);
            assertThat(runtime.shutdown(Duration.ZERO)).returns(3L, ShutdownReport::finished)
                    .returns(true, ShutdownReport::isClean);
        }
    }

    @Test
    void finiteStreamsAndOtherAsyncRequestsAreWaitedForAndReported() throws Exception {
        try (App app = start("coppice.shutdown.timeout=1h", "coppice.web.paths[0].pattern=/events",
                "coppice.web.paths[0].wait-for-streams=true")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            Waiting waiting = app.bean(Waiting.class);
            List<CompletableFuture<HttpResponse<String>>> waited =
                    List.of(open(app, "/events"), open(app, "/export"), open(app, "/deferred"));
            CompletableFuture<HttpResponse<String>> posted = app.client().sendAsync(
                    HttpRequest.newBuilder(app.uri("/chat")).POST(HttpRequest.BodyPublishers.noBody()).build(),
                    HttpResponse.BodyHandlers.ofString());
            waiting.dispatched.acquire();
            CompletableFuture<HttpResponse<String>> endless = open(app, "/silent");
            Thread closer = Thread.ofPlatform().start(app.context()::close);
            endless.join();
            for (ResponseBodyEmitter emitter : waiting.finite) {
                emitter.send("last");
                emitter.complete();
            }
            waiting.deferred.setResult("result");
            closer.join();
            assertThat(waited).extracting(request -> request.join().body())
                    .containsExactly("data: first\n\ndata: last\n\n", "last", "result");
            assertThat(posted.join().body()).endsWith("data: last\n\n");
            assertThat(runtime.shutdown(Duration.ZERO)).returns(5L, ShutdownReport::finished)
                    .returns(true, ShutdownReport::isClean);
        }
    }

    @Test
    void anAsyncRequestThatOutlastsTheDrainGetsA503AndCountsAsCancelled() throws Exception {
        try (App app = start("coppice.shutdown.timeout=60s", "coppice.shutdown.cleanup=59900ms",
                "spring.mvc.async.request-timeout=1h")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            CompletableFuture<HttpResponse<String>> request = open(app, "/deferred");
            app.context().close();
            assertThat(request.join().statusCode()).isEqualTo(503);
            ShutdownReport report = runtime.shutdown(Duration.ZERO);
            assertThat(report.cancelled()).isOne();
            assertThat(report.stuck()).isEmpty();
        }
    }

    @Test
    void aBroadcasterThatSharesALockWithItsCallbacksIsNotDeadlocked() throws Exception {
        try (App app = start("coppice.shutdown.timeout=20s")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            List<SseEmitter> audience = app.bean(Waiting.class).audience;
            List<CompletableFuture<HttpResponse<String>>> streams = new ArrayList<>();
            while (streams.size() < 50) {
                streams.add(open(app, "/broadcast"));
            }
            Thread.ofPlatform().daemon().start(() -> {
                while (!audience.isEmpty()) {
                    audience.forEach(emitter -> catchThrowable(() -> emitter.send("tick")));
                    Thread.yield();
                }
            });
            app.context().close();
            assertThat(runtime.shutdown(Duration.ZERO).isClean()).isTrue();
            assertThat(streams).allSatisfy(stream -> assertThat(stream.join().statusCode()).isEqualTo(200));
        }
    }

    @Test
    void aRequestThatHasEndedIsNotKept() throws Exception {
        try (App app = start()) {
            CompletableFuture<HttpResponse<String>> request = open(app, "/deferred");
            assertThat(app.bean(AsyncRequests.class)).extracting("open", COLLECTION).hasSize(1);
            app.bean(Waiting.class).deferred.setResult("result");
            request.join();
            Set<?> open = (Set<?>) ReflectionTestUtils.getField(app.bean(AsyncRequests.class), "open");
            eventually(open::isEmpty);
        }
    }

    @RestController
    static class Waiting {
        final Semaphore dispatched = new Semaphore(0);
        final AtomicInteger completions = new AtomicInteger();
        final List<ResponseBodyEmitter> finite = new CopyOnWriteArrayList<>();
        final List<SseEmitter> audience = Collections.synchronizedList(new ArrayList<>());
        final DeferredResult<String> deferred = new DeferredResult<>();

        @Bean
        FilterRegistrationBean<Filter> outermost() {
            FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>((request, response, chain) -> {
                chain.doFilter(request, response);
                dispatched.release();
            });
            registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
            return registration;
        }

        @GetMapping("/silent")
        SseEmitter silent() {
            SseEmitter emitter = new SseEmitter(0L);
            emitter.onCompletion(completions::incrementAndGet);
            return emitter;
        }

        @GetMapping("/events")
        SseEmitter events() throws IOException {
            SseEmitter emitter = silent();
            emitter.send("first");
            finite.add(emitter);
            return emitter;
        }

        @PostMapping("/chat")
        SseEmitter chat() throws IOException {
            return events();
        }

        @GetMapping("/broadcast")
        SseEmitter broadcast() {
            SseEmitter emitter = new SseEmitter(0L);
            emitter.onCompletion(() -> audience.remove(emitter));
            audience.add(emitter);
            return emitter;
        }

        @GetMapping("/raw")
        void raw(HttpServletRequest request, HttpServletResponse response) throws IOException {
            request.startAsync().setTimeout(0);
            response.setContentType("text/event-stream");
            response.getOutputStream().print("data:raw\n\n");
            response.flushBuffer();
        }

        @GetMapping("/export")
        ResponseBodyEmitter export() {
            finite.add(new ResponseBodyEmitter(0L));
            return finite.getLast();
        }

        @GetMapping("/deferred")
        DeferredResult<String> deferred() {
            return deferred;
        }
    }
}
