package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.DeadlineExceededException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Support;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** The application that {@link RequestTest} talks to. */
@RestController
class Routes {
    static final int CHUNKS = 12;

    final Semaphore entered = new Semaphore(0);
    final Semaphore release = new Semaphore(0);
    private final TaskRuntime runtime;
    private final RestClient client;

    Routes(TaskRuntime runtime, RestClient.Builder clients) {
        this.runtime = runtime;
        this.client = clients.build();
    }

    @GetMapping("/items/{id}")
    String item() {
        return runtime.scope("page", scope -> scope.spawn("price", () -> Support.path()).join());
    }

    @GetMapping("/short/hang")
    Object hang(HttpServletResponse response) {
        response.setHeader("X-Kept", "yes");
        response.setHeader("Cache-Control", "max-age=60");
        return runtime.scope("page", scope -> scope.spawn("stuck", () -> Support.<String>waitForever()).join());
    }

    @GetMapping("/short/disguised")
    Object disguised() {
        try {
            return waitForever();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalArgumentException("how a library might report it");
        }
    }

    @GetMapping("/invalid")
    Object invalid() {
        return runtime.scope("page", scope -> scope.spawn("parse", () -> Integer.parseInt("x")).join());
    }

    @ExceptionHandler
    ResponseEntity<String> badRequest(IllegalArgumentException failure) {
        return ResponseEntity.badRequest().body("handled");
    }

    @GetMapping("/overloaded")
    Object overloaded() {
        return runtime.limit("one").call(() -> runtime.limit("one").call(() -> "nested"));
    }

    @GetMapping("/narrow/hold")
    String hold() throws InterruptedException {
        entered.release();
        release.acquire();
        return "released";
    }

    @GetMapping({"/left", "/unbounded/left"})
    long left() {
        return Tasks.remaining().map(Duration::toMillis).orElse(-1L);
    }

    @GetMapping("/relay")
    String relay(HttpServletRequest request) {
        return client.get().uri("http://127.0.0.1:{port}/unbounded/left", request.getLocalPort()).retrieve()
                .body(String.class);
    }

    /** Takes longer than its timeout in all, but is never silent for that long. */
    @GetMapping("/second/download")
    void download(HttpServletResponse response) throws IOException {
        for (int chunk = 0; chunk < CHUNKS; chunk++) {
            response.getOutputStream().write('x');
            response.flushBuffer();
            Tasks.sleep(ofMillis(100));
        }
    }

    @GetMapping("/short/cut")
    void cut(HttpServletResponse response) throws IOException {
        response.getWriter().print("half");
        response.flushBuffer();
        catchThrowable(Support::waitForever);
    }

    @GetMapping("/second/events")
    SseEmitter events() {
        SseEmitter events = new SseEmitter();
        runtime.spawnRoot("events", () -> {
            events.send("first");
            Tasks.sleep(ofMillis(1200));
            events.send("after the timeout");
            events.complete();
        });
        return events;
    }

    @GetMapping("/later")
    Callable<String> later() {
        return () -> "later";
    }

    @RestController
    static class WithOwnHandler {
        @GetMapping("/short/own")
        Object hang() throws InterruptedException {
            return waitForever();
        }

        @ExceptionHandler
        ResponseEntity<String> late(DeadlineExceededException late) {
            Tasks.checkpoint();
            return ResponseEntity.status(408).body("our own words");
        }
    }
}
