package dev.coppice.autoconfigure.httpclient;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.coppice.RootScope;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.snapshot.LimitSnapshot;
import dev.coppice.spi.Extensions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.test.web.client.match.MockRestRequestMatchers;
import org.springframework.test.web.client.response.MockRestResponseCreators;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.registry.ImportHttpServices;

/** Boot's clients, against a server that does as each test says, byte for byte. */
@SuppressWarnings("removal")
class ClientsTest {
    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final String host = "127.0.0.1:" + server.getLocalPort();
    private final String url = "http://" + host;
    private Class<?> beans = Clients.class;
    private App app;
    private TaskRuntime runtime;

    ClientsTest() throws IOException {}

    private void start(String... settings) {
        app = App.start(beans, Stream.concat(Stream.of(settings), Stream.of(
                "spring.main.web-application-type=none", "spring.http.serviceclient.stock.base-url=" + url))
                .toArray(String[]::new));
        runtime = app.bean(TaskRuntime.class);
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
        if (app != null) {
            app.close();
        }
    }

    private Map<String, Callable<String>> ways() {
        RestClient client = app.bean(RestClient.Builder.class).baseUrl(url).build();
        RestClient ownFactory = app.bean(RestClient.Builder.class).baseUrl(url)
                .requestFactory(new HttpComponentsClientHttpRequestFactory()).clone().build();
        RestTemplate template = app.bean(RestTemplateBuilder.class).build();
        return Map.of(
                "RestClient", () -> client.get().retrieve().body(String.class),
                "its own factory", () -> ownFactory.get().retrieve().body(String.class),
                "RestTemplate", () -> template.getForObject(url, String.class),
                "@HttpExchange", app.bean(Stock.class)::level);
    }

    /** Accepts a request, reads its head, and sends {@code answer}. */
    private Socket accept(String answer) throws IOException {
        Socket socket = server.accept();
        socket.setSoTimeout(30_000);
        for (StringBuilder head = new StringBuilder(); !head.toString().endsWith("\r\n\r\n"); ) {
            head.append((char) socket.getInputStream().read());
        }
        socket.getOutputStream().write(answer.getBytes(UTF_8));
        return socket;
    }

    private static String answer(int status, String body) {
        return "HTTP/1.1 " + status + " X\r\nConnection: close\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
    }

    private CompletableFuture<String> onAPlatformThread(RootScope root, Callable<String> call) {
        return CompletableFuture.supplyAsync(() -> {
            try {
                return root.call(_ -> call.call());
            } catch (Exception failure) {
                throw new CompletionException(failure);
            }
        }, task -> Thread.ofPlatform().daemon().start(task));
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "http-components", "jetty"})
    void aCallShowsItsHostAndIsCancelledOnAPlatformThreadBeforeItsHeadOrInItsBody(String library) throws Exception {
        start("spring.http.clients.imperative.factory=" + library);
        for (Map.Entry<String, Callable<String>> way : ways().entrySet()) {
            for (String part : List.of("", answer(200, "the body").replace(" body", ""))) {
                RootScope root = runtime.rootScope("job", "caller");
                CompletableFuture<Thread> caller = new CompletableFuture<>();
                CompletableFuture<String> call = onAPlatformThread(root, () -> {
                    caller.complete(Thread.currentThread());
                    return way.getValue().call();
                });
                try (Socket socket = accept(part)) {
                    eventually(() -> part.isEmpty() || readsTheBody(caller.join()));
                    eventually(() -> Extensions.of(runtime).diagnostics().dumpTasks("", 10).groups()
                            .stream()
                            .anyMatch(group -> ("http '" + host + "'").equals(group.waitingFor())));
                    root.cancel();
                    assertThat(call).as(way.getKey()).failsWithin(ofSeconds(30)).withThrowableThat()
                            .withCauseInstanceOf(TaskAbortedException.class);
                    assertThat(catchThrowable(socket.getInputStream()::readAllBytes)).as("it has hung up")
                            .satisfiesAnyOf(none -> assertThat(none).isNull(),
                                    reset -> assertThat(reset).isInstanceOf(SocketException.class));
                }
            }
        }
    }

    /** The wait for the head is a leaf too, so only the stack says that the head has been taken. */
    private static boolean readsTheBody(Thread caller) {
        return Stream.of(caller.getStackTrace()).anyMatch(frame ->
                frame.getClassName().startsWith(LeafResponse.class.getName()) && frame.getMethodName().equals("read"));
    }

    @Test
    void cleanupCanStillCall() throws Exception {
        start();
        Callable<String> call = ways().get("RestClient");
        RootScope root = runtime.rootScope("job", "caller");
        CompletableFuture<String> cleanup = onAPlatformThread(root, () -> {
            root.cancel();
            catchThrowable(Tasks::checkpoint);
            return call.call();
        });
        accept(answer(200, "undone")).close();
        assertThat(cleanup.join()).isEqualTo("undone");
    }

    @ParameterizedTest
    @ValueSource(classes = {Clients.class, GroupsFromBootsBuilder.class})
    void aHostsLimitCoversEveryClientAndAGroupsOnlyItsOwn(Class<?> application) throws Exception {
        beans = application;
        start("coppice.limits.api.permits=1", "coppice.limits.api.hosts=example.invalid, " + url + "/",
                "coppice.limits.stock.permits=1", "coppice.limits.stock.client-groups[0]=stock");
        List<CompletableFuture<String>> calls = ways().values().stream()
                .map(way -> onAPlatformThread(runtime.rootScope("job", "caller"), way)).toList();
        eventually(() -> limit("api").waiting() == 2 && limit("stock").inUse() == 1);
        for (int call = 0; call < calls.size(); call++) {
            accept(answer(200, "fine")).close();
        }
        assertThat(calls).extracting(CompletableFuture::join).containsOnly("fine");
        assertThat(List.of(limit("api").acquired(), limit("stock").acquired())).containsExactly(3L, 1L);
    }

    private LimitSnapshot limit(String name) {
        return runtime.snapshot().limits().get(name);
    }

    @ParameterizedTest
    @CsvSource({"429,1", "503,1", "404,8"})
    void aRefusalShrinksAnAdaptiveLimitAndStillReachesTheClient(int status, int permits) throws Exception {
        start("coppice.limits.api.adaptive=true", "coppice.limits.api.permits=8", "coppice.limits.api.hosts=127.0.0.1",
                "spring.http.clients.imperative.factory=jdk"); // Apache's would try again by itself.
        RestClient client = app.bean(RestClient.Builder.class).build();
        for (int round = 0; round < 5; round++) {
            CompletableFuture<String> call = onAPlatformThread(runtime.rootScope("job", "caller"), () -> client.get()
                    .uri(url).exchange((_, answer) -> answer.getStatusCode().value() + answer.bodyTo(String.class)));
            accept(answer(status, "why")).close();
            assertThat(call.join()).isEqualTo(status + "why");
        }
        assertThat(limit("api").permits()).isEqualTo(permits);
    }

    @Test
    void underALimitAnErrorKeepsItsStatusIfItsBodyBreaksAndABufferedBodyCanBeReadTwice() throws Exception {
        start("coppice.limits.api.permits=1", "coppice.limits.api.hosts=127.0.0.1");
        RestClient client = app.bean(RestClient.Builder.class).baseUrl(url).requestFactory(
                new BufferingClientHttpRequestFactory(new HttpComponentsClientHttpRequestFactory())).build();
        CompletableFuture<String> twice = onAPlatformThread(runtime.rootScope("job", "caller"), () -> client.get()
                .exchange((_, answer) -> answer.bodyTo(String.class) + answer.bodyTo(String.class)));
        accept(answer(502, "why")).close();
        assertThat(twice.join()).isEqualTo("whywhy");
        CompletableFuture<String> broken = onAPlatformThread(
                runtime.rootScope("job", "caller"), () -> client.get().retrieve().body(String.class));
        accept(answer(502, "the body").replace(" body", "")).close();
        assertThatThrownBy(broken::join).hasCauseInstanceOf(HttpServerErrorException.BadGateway.class);
    }

    @Test
    void aRetryHoldsNoConnectionWhileItWaits() throws Exception {
        start("coppice.limits.api.permits=8", "coppice.limits.api.hosts=127.0.0.1", "coppice.limits.api.retry=api",
                "resilience4j.retry.instances.api.wait-duration=1h",
                "spring.http.clients.imperative.factory=http-components");
        Callable<String> call = ways().get("RestClient");
        server.setSoTimeout(30_000);
        List<RootScope> roots = Stream.generate(() -> runtime.rootScope("job", "caller")).limit(8).toList();
        roots.forEach(root -> onAPlatformThread(root, call));
        for (int answered = 0; answered < roots.size(); answered++) { // The pool has five connections.
            accept(answer(502, "why")).close();
        }
        eventually(() -> limit("api").acquired() == 8 && limit("api").inUse() == 0);
        roots.forEach(RootScope::cancel);
    }

    @Test
    void anUploadStillStreams() throws Exception {
        start("spring.http.clients.imperative.factory=http-components");
        CountDownLatch arrived = new CountDownLatch(1);
        CompletableFuture<String> call = onAPlatformThread(runtime.rootScope("job", "caller"), () ->
                app.bean(RestClient.Builder.class).build().post().uri(url).body(out -> {
                    out.write(1);
                    out.flush();
                    assertDoesNotThrow(() -> arrived.await());
                }).retrieve().body(String.class));
        try (Socket _ = accept(answer(200, "stored"))) {
            arrived.countDown();
            assertThat(call.join()).isEqualTo("stored");
        }
    }

    @Test
    void aTemplatesFactoryKeepsItsClassAndAMockServerStillBinds() {
        start("spring.http.clients.imperative.factory=jdk");
        assertThat(app.bean(RestTemplateBuilder.class).build().getRequestFactory())
                .isInstanceOf(JdkClientHttpRequestFactory.class);
        RestClient.Builder builder = app.bean(RestClient.Builder.class);
        MockRestServiceServer.bindTo(builder).build().expect(MockRestRequestMatchers.requestTo(url))
                .andRespond(MockRestResponseCreators.withSuccess("mocked", MediaType.TEXT_PLAIN));
        assertThat(runtime.<String, RuntimeException>scope("caller",
                _ -> builder.build().get().uri(url).retrieve().body(String.class))).isEqualTo("mocked");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            hosts=*.example.invalid      | coppice.limits.api.hosts has '*.example.invalid'
            hosts=example.invalid/orders | coppice.limits.api.hosts has 'example.invalid/orders'
            client-groups=stok           | coppice.limits.api.client-groups has 'stok', which is no group
            """)
    void aMistakeStopsStartUp(String setting, String message) {
        assertThatThrownBy(() -> start("coppice.limits.api.permits=1", "coppice.limits.api." + setting))
                .hasStackTraceContaining(message);
    }

    interface Stock {
        @GetExchange("/level")
        String level();
    }

    @ImportHttpServices(group = "stock", types = Stock.class)
    static class Clients {}

    @ImportHttpServices(group = "stock", types = Stock.class)
    static class GroupsFromBootsBuilder {
        @Bean
        RestClientHttpServiceGroupConfigurer first(RestClient.Builder boots) {
            return new RestClientHttpServiceGroupConfigurer() {
                @Override
                public void configureGroups(Groups<RestClient.Builder> groups) {
                    groups.forEachClient(_ -> boots.clone());
                }

                @Override
                public int getOrder() {
                    return HIGHEST_PRECEDENCE;
                }
            };
        }
    }
}
