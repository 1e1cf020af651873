package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.jdbc.Postgres;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@ExtendWith(OutputCaptureExtension.class)
class DisconnectTest {
    private static final String ON = "coppice.web.cancel-on-disconnect=true";

    private static Path keys;

    @BeforeAll
    static void makeKeys(@TempDir Path folder) throws Exception {
        keys = folder.resolve("keys.p12");
        assertThat(new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-genkeypair", "-keyalg", "EC",
                "-dname", "CN=localhost", "-ext", "san=ip:127.0.0.1", "-keystore", keys.toString(), "-storepass",
                "secret").start().waitFor()).isZero();
    }

    private static App start(String server, boolean tls, String... settings) {
        return App.start(Held.class, Stream.concat(Stream.of(settings), Stream.of("test.server=" + server,
                "server.ssl.enabled=" + tls, "server.ssl.key-store=file:" + keys,
                "server.ssl.key-store-password=secret", "spring.ssl.bundle.jks.own.truststore.location=file:" + keys,
                "spring.ssl.bundle.jks.own.truststore.password=secret")).toArray(String[]::new));
    }

    private static SSLContext tls(App app) {
        return app.bean(SslBundles.class).getBundle("own").createSslContext();
    }

    private static Socket connect(App app, boolean tls) throws IOException {
        return (tls ? tls(app).getSocketFactory() : SocketFactory.getDefault())
                .createSocket("127.0.0.1", app.uri("/").getPort());
    }

    private static Socket send(Socket socket, String line, String rest) throws IOException {
        socket.getOutputStream().write((line + " HTTP/1.1\r\nHost: 127.0.0.1\r\n" + rest).getBytes(UTF_8));
        return socket;
    }

    private static Socket hold(App app, boolean tls, String line, String rest) throws Exception {
        Socket socket = send(connect(app, tls), line, rest);
        app.bean(Held.class).entered.acquire();
        return socket;
    }

    /** Once this returns, the watcher has also probed each request that began earlier. */
    private static void leaveAndBeCancelled(App app, boolean tls) throws Exception {
        for (int round = 0; round < 2; round++) {
            hold(app, tls, "GET /held/leaver", "\r\n").close();
            assertThat(app.bean(Held.class).ends.take()).isEqualTo("leaver cancelled");
        }
    }

    @ParameterizedTest
    @CsvSource({"tomcat,false,true", "tomcat,false,false", "tomcat,true,true", "jetty,false,true"})
    void aClientThatLeavesIsCancelledAndOneThatStaysOrPipelinesIsNot(
            String server, boolean tls, boolean virtual, CapturedOutput output) throws Exception {
        try (App app = start(server, tls, ON, "spring.threads.virtual.enabled=" + virtual);
                Socket stays = hold(app, tls, "GET /held/stays", "Connection: close\r\n\r\n");
                Socket pipelines = hold(app, tls, "GET /held/first", "\r\n")) {
            send(pipelines, "GET /held/second", "Connection: close\r\n\r\n");
            leaveAndBeCancelled(app, tls);
            app.bean(Held.class).release.countDown();
            assertThat(stays.getInputStream()).asString(UTF_8).contains(" 200", "stays answered");
            assertThat(pipelines.getInputStream()).asString(UTF_8)
                    .containsSubsequence("first answered", "second answered");
            eventually(() -> app.bean(MeterRegistry.class).find("http.server.requests").tag("status", "499")
                    .timers().stream().mapToLong(timer -> timer.count()).sum() == 2);
            assertThat(app.bean(Held.class).errors).isEmpty();
            assertThat(output).doesNotContain("ERROR", "cancel-on-disconnect");
        }
        eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("coppice-disconnects")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"tomcat", "jetty"})
    void otherMethodsAreCancelledOnlyWhereAPathAsksAndAnAnsweredRequestNever(String server) throws Exception {
        String body = "Content-Length: 2\r\nContent-Type: text/plain\r\n\r\nhi";
        try (App app = start(server, false, ON,
                "coppice.web.paths[0].pattern=/held/search", "coppice.web.paths[0].cancel-on-disconnect=true",
                "coppice.web.paths[1].pattern=/held/spared", "coppice.web.paths[1].cancel-on-disconnect=false")) {
            Held held = app.bean(Held.class);
            hold(app, false, "POST /held/order", body).close();
            hold(app, false, "GET /held/spared", "\r\n").close();
            hold(app, false, "GET /answered", "\r\n").close();
            for (String sent : List.of(body,
                    "Transfer-Encoding: chunked\r\nContent-Type: text/plain\r\n\r\n2\r\nhi\r\n0\r\n\r\n")) {
                hold(app, false, "POST /held/search", sent).close();
                assertThat(held.ends.take()).isEqualTo("search cancelled");
            }
            Socket reset = hold(app, false, "HEAD /held/head", "\r\n");
            reset.setSoLinger(true, 0);
            reset.close();
            assertThat(held.ends.take()).isEqualTo("head cancelled");
            held.release.countDown();
            assertThat(List.of(held.ends.take(), held.ends.take(), held.ends.take()))
                    .containsExactlyInAnyOrder("order answered", "spared answered", "early answered");
        }
    }

    @ParameterizedTest
    @CsvSource({"tomcat,false", "tomcat,true", "jetty,false"})
    void aStreamThatIsResetIsCancelledAndItsNeighbourIsNot(String server, boolean tls) throws Exception {
        try (App app = start(server, tls, ON, "server.http2.enabled=true")) {
            Held held = app.bean(Held.class);
            HttpClient client = HttpClient.newBuilder().sslContext(tls ? tls(app) : SSLContext.getDefault()).build();
            Function<String, CompletableFuture<HttpResponse<String>>> get = path -> client.sendAsync(
                    HttpRequest.newBuilder(URI.create(app.uri(path).toString().replace("http", tls ? "https" : "http")))
                            .build(), HttpResponse.BodyHandlers.ofString());
            get.apply("/actuator/health").join();
            CompletableFuture<HttpResponse<String>> stays = get.apply("/held/stays");
            CompletableFuture<HttpResponse<String>> leaves = get.apply("/held/leaver");
            held.entered.acquire(2);
            leaves.cancel(true);
            assertThat(held.ends.take()).isEqualTo("leaver cancelled");
            held.release.countDown();
            assertThat(stays.join()).returns(HttpClient.Version.HTTP_2, HttpResponse::version)
                    .returns("stays answered", HttpResponse::body);
            client.shutdownNow();
        }
    }

    @Test
    void whatCannotBeWatchedIsNamedAtStartUpAndStillServed(CapturedOutput output) throws Exception {
        try (App app = start("jetty", true, ON);
                Socket stays = hold(app, true, "GET /held/stays", "Connection: close\r\n\r\n")) {
            assertThat(output).contains("cancel-on-disconnect has no effect on HTTP/1.1 at");
            app.bean(Held.class).release.countDown();
            assertThat(stays.getInputStream()).asString(UTF_8).contains("stays answered");
        }
    }

    @Test
    void theQueryOfAClientThatLeavesGoesFromTheServer() throws Exception {
        Postgres postgres = Postgres.start();
        try (AutoCloseable _ = postgres.stop();
                App app = App.start(Querying.class, ON, "coppice.web.request-timeout=0",
                        "spring.datasource.url=" + postgres.url())) {
            Callable<Integer> queries = () -> app.bean(JdbcTemplate.class).queryForObject(
                    "select count(*) from pg_stat_activity where wait_event = 'PgSleep'", int.class);
            try (Socket _ = send(connect(app, false), "GET /query", "\r\n")) {
                eventually(() -> queries.call() == 1);
            }
            eventually(() -> queries.call() == 0);
        }
    }

    @RestController
    static class Querying {
        @Autowired
        ObjectProvider<JdbcTemplate> jdbc;

        @Bean
        static DataSource dataSource(@Value("${spring.datasource.url}") String url) {
            return DataSourceBuilder.create().url(url).username(Postgres.USER).password(Postgres.USER).build();
        }

        @GetMapping("/query")
        void query() {
            jdbc.getObject().execute("select pg_sleep(600)");
        }
    }

    @RestController
    static class Held {
        final Semaphore entered = new Semaphore(0);
        final CountDownLatch release = new CountDownLatch(1);
        final BlockingQueue<String> ends = new LinkedBlockingQueue<>();
        final List<Exception> errors = new CopyOnWriteArrayList<>();

        @RequestMapping("/held/{name}")
        String held(@PathVariable("name") String name, @RequestBody(required = false) String body)
                throws InterruptedException {
            entered.release();
            try {
                release.await();
            } catch (InterruptedException cancelled) {
                ends.add(name + " cancelled");
                throw cancelled;
            }
            ends.add(name + " answered");
            return name + " answered";
        }

        @GetMapping("/answered")
        void answered(HttpServletResponse response) throws Exception {
            response.setContentLength(0);
            response.flushBuffer();
            held("early", null);
        }

        @ExceptionHandler
        void everything(Exception error) {
            errors.add(error);
        }
    }
}
