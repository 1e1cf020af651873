package dev.coppice.autoconfigure.httpclient;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Action;
import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpMethod;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.RestClient;

/** What a cut leaves behind in each client, and what a limit's retry repeats. */
class CutsTest {

    private final ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final String host = "127.0.0.1:" + server.getLocalPort();
    private App app;
    private TaskRuntime runtime;
    private RestClient client;

    CutsTest() throws IOException {}

    private void start(String... settings) {
        app = App.start(Object.class, Stream.concat(Stream.of(settings),
                Stream.of("spring.main.web-application-type=none")).toArray(String[]::new));
        runtime = app.bean(TaskRuntime.class);
        client = app.bean(RestClient.Builder.class).baseUrl("http://" + host).build();
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
        app.close();
    }

    private Socket accept() throws IOException {
        Socket socket = server.accept();
        socket.setSoTimeout(30_000);
        for (StringBuilder head = new StringBuilder(); !head.toString().endsWith("\r\n\r\n"); ) {
            head.append((char) socket.getInputStream().read());
        }
        return socket;
    }

    private static void answer(Socket socket, int status, int length) throws IOException {
        socket.getOutputStream().write(
                ("HTTP/1.1 " + status + " X\r\nConnection: close\r\nContent-Length: " + length + "\r\n\r\nab")
                        .getBytes(UTF_8));
    }

    private static void assertHangsUp(Socket socket) throws IOException {
        assertThat(catchThrowable(socket.getInputStream()::readAllBytes)).satisfiesAnyOf(
                none -> assertThat(none).isNull(), reset -> assertThat(reset).isInstanceOf(SocketException.class));
    }

    private <T> Task<T> spawn(boolean virtual, Callable<T> body) {
        return virtual ? runtime.root("caller").spawn(body) : runtime.root("caller").spawnBlocking(body);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "http-components", "jetty", "reactor"})
    void aBodyThatStallsFailsWithTheFlagClearAndNeverPassesForAShortOne(String library) throws Exception {
        start("spring.http.clients.imperative.factory=" + library, "coppice.tasks.interrupt-again-after=0");
        for (boolean virtual : List.of(true, false)) {
            CountDownLatch reading = new CountDownLatch(1);
            CompletableFuture<List<Object>> seen = new CompletableFuture<>();
            RestClient.RequestHeadersSpec.ExchangeFunction<byte[]> read = (_, response) -> {
                InputStream body = response.getBody();
                body.read();
                reading.countDown();
                return body.readAllBytes();
            };
            Task<Boolean> task = spawn(virtual, () -> seen.complete(Arrays.asList(
                    catchThrowable(() -> client.get().exchange(read)), Thread.currentThread().isInterrupted())));
            try (Socket socket = accept()) {
                answer(socket, 200, 100);
                reading.await();
                task.cancel();
                assertThat(seen.get(20, TimeUnit.SECONDS)).satisfiesExactly(
                        failure -> assertThat(failure).isNotNull(), flag -> assertThat(flag).isEqualTo(false));
                assertHangsUp(socket);
            }
        }
    }

    @Test
    void theJdksClientClosesAConnectionWhoseHeadersComeInTheInstantOfTheCut() throws Exception {
        start("spring.http.clients.imperative.factory=jdk");
        Random random = new Random(1);
        for (int round = 0; round < 1500; round++) {
            Task<String> task = spawn(round % 2 == 0, () -> client.get().retrieve().body(String.class));
            try (Socket socket = accept()) {
                answer(socket, 200, 100);
                LockSupport.parkNanos(random.nextInt(200_000));
                task.cancel();
                assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
                assertHangsUp(socket);
            }
        }
    }

    @Test
    void cleanupCanCallAHostThatHasALimit() throws Exception {
        start("coppice.limits.api.permits=1", "coppice.limits.api.hosts=" + host, "coppice.tasks.grace=1h");
        CompletableFuture<String> released = new CompletableFuture<>();
        Task<String> task = spawn(true, () -> {
            try {
                return client.get().uri("/slow").retrieve().body(String.class);
            } finally {
                released.complete(client.delete().uri("/reservation").retrieve().body(String.class));
            }
        });
        try (Socket _ = accept()) {
            task.cancel();
            try (Socket cleanup = accept()) {
                answer(cleanup, 200, 2);
                assertThat(released.get(20, TimeUnit.SECONDS)).isEqualTo("ab");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"GET,,3", "PUT,,3", "POST,,1", "PATCH,,1", "POST,Idempotency-Key,3"})
    void aLimitsRetryRepeatsOnlyWhatIsSafeToRepeat(String method, String header, int attempts) {
        start("coppice.limits.api.permits=1", "coppice.limits.api.retry=api", "coppice.limits.api.hosts=" + host,
                "coppice.limits.code.permits=1", "coppice.limits.code.retry=api",
                "resilience4j.retry.instances.api.wait-duration=1ms");
        AtomicInteger arrived = new AtomicInteger();
        Thread.ofPlatform().daemon().start(() -> catchThrowable(() -> {
            while (true) {
                try (Socket socket = accept()) {
                    arrived.incrementAndGet();
                    answer(socket, 502, 2);
                }
            }
        }));
        Action<RuntimeException> call = () -> client.method(HttpMethod.valueOf(method))
                .header(header == null ? "X-Other" : header, "1").retrieve().toBodilessEntity();
        assertThatThrownBy(call::run).isInstanceOf(HttpServerErrorException.BadGateway.class);
        assertThat(arrived.getAndSet(0)).isEqualTo(attempts);
        assertThatThrownBy(() -> runtime.limit("code").run(call)).isInstanceOf(HttpServerErrorException.class);
        assertThat(arrived).as("also where code takes the limit").hasValue(attempts * attempts);
    }
}
