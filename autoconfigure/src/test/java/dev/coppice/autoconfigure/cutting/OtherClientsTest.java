package dev.coppice.autoconfigure.cutting;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.cutting.Scripted.passTimeUntil;
import static dev.coppice.autoconfigure.cutting.Scripted.profile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import feign.Client;
import feign.Feign;
import feign.RequestLine;
import feign.Retryer;
import feign.hc5.ApacheHttp5Client;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.webclient.WebClientCustomizer;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.client.RestClient;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** WebClient, Feign and OkHttp, each with a customisation of the application's, beside RestClient. */
class OtherClientsTest {

    private static final ThreadLocal<String> SHOP = new ThreadLocal<>();

    private final Upstream upstream = new Upstream();
    private App app;

    OtherClientsTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        upstream.close();
        app.close();
    }

    private void start(boolean virtual, boolean limited) {
        app = Scripted.start(List.of(App.WithoutDatabase.class, Clients.class), virtual, "upstream=" + upstream.url(),
                "test.with=webclient,cloud", "spring.cloud.openfeign.httpclient.hc5.enabled=false",
                "coppice.limits.host.permits=1", "coppice.limits.host.hosts=" + (limited ? upstream.host() : "other"));
    }

    static Stream<String> clients() {
        return Stream.of("RestClient", "WebClient", "plainWebClient", "@FeignClient", "feignOnApache", "feignOnOkHttp",
                "feignInAWrapper", "OkHttp");
    }

    static Stream<Arguments> stalls() {
        return clients().flatMap(client -> Stream.of(Arguments.of(client, false, false, false),
                Arguments.of(client, false, true, true), Arguments.of(client, true, false, true),
                Arguments.of(client, true, true, false)));
    }

    private String call(String client) throws IOException {
        SHOP.set("acme");
        return switch (client) {
            case "RestClient" -> app.bean(RestClient.class).get().uri(upstream.url()).retrieve().body(String.class);
            case "WebClient" -> viaTheBuilder().block();
            case "plainWebClient" ->
                app.bean(WebClient.class).get().uri(upstream.url()).retrieve().bodyToMono(String.class).block();
            case "@FeignClient" -> app.bean(Declared.class).get();
            case "OkHttp" -> {
                try (Response response = app.bean(OkHttpClient.class)
                        .newCall(new Request.Builder().url(upstream.url()).build()).execute()) {
                    yield response.body().string();
                }
            }
            default -> app.context().getBean(client, Built.class).get();
        };
    }

    private Mono<String> viaTheBuilder() {
        return app.bean(WebClient.Builder.class).clone().baseUrl(upstream.url()).build().get().retrieve()
                .bodyToMono(String.class);
    }

    private Limit limit() {
        return app.bean(TaskRuntime.class).limit("host");
    }

    @ParameterizedTest
    @MethodSource("stalls")
    void aDeadlineClosesTheCallAndNamesItsHost(String client, boolean virtual, boolean inTheBody, boolean limited)
            throws Exception {
        start(virtual, limited);
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "GET", () -> call(client));
        Upstream.Call call = upstream.next();
        if (inTheBody) {
            call.begin().send("half");
        }
        passTimeUntil(app, answer::isDone);

        assertThat(answer.join().statusCode()).isEqualTo(504);
        call.awaitClosed();
        eventually(() -> limit().inUse() == 0);
        assertThat(profile(app, "GET /run").waits()).extracting("kind", "subject", "deadlines")
                .containsExactly(tuple("http", upstream.host(), 1L));
    }

    @ParameterizedTest
    @MethodSource("clients")
    void theLimitHoldsUntilTheBodyHasEnded(String client) throws Exception {
        start(false, true);
        CompletableFuture<HttpResponse<String>> first = Scripted.send(app, "GET", () -> call(client));
        Upstream.Call call = upstream.next().begin().send("first ");
        CompletableFuture<HttpResponse<String>> second = app.send("/run");
        eventually(() -> limit().waiting() == 1);
        assertThat(upstream.hasAnotherCall()).isFalse();

        call.send("answer").end();
        upstream.next().begin().send("second").end();

        assertThat(first.join().body()).isEqualTo("first answer");
        assertThat(second.join().body()).isEqualTo("second");
        assertThat(call.head()).containsIgnoringCase("Shop: acme");
        eventually(() -> limit().inUse() == 0);
    }

    @ParameterizedTest
    @MethodSource("clients")
    void anErrorResponseReachesTheCodeOutsideATreeToo(String client) throws Exception {
        start(true, true);
        CompletableFuture<String> seen = supplyAsync(() -> {
            try {
                return "502 " + call(client);
            } catch (IOException | RuntimeException failure) {
                return failure.toString();
            }
        }, Thread::startVirtualThread);
        upstream.next().begin(502, "text/plain").send("busy").end();

        assertThat(seen.join()).contains("502");
        assertThat(limit().inUse()).isZero();
    }

    @Test
    void aSubscriptionThatIsCancelledLeavesTheQueueAndGivesItsPermitBack() throws Exception {
        start(true, true);
        Disposable running = viaTheBuilder().subscribe();
        Upstream.Call call = upstream.next();
        Disposable queued = viaTheBuilder().subscribe();
        eventually(() -> limit().waiting() == 1);

        queued.dispose();
        eventually(() -> limit().waiting() == 0);
        running.dispose();
        call.awaitClosed();
        eventually(() -> limit().inUse() == 0);
        assertThat(upstream.hasAnotherCall()).isFalse();
    }

    @Test
    void aSubscriptionThatNobodyWaitsForOutlivesItsRequest() throws Exception {
        start(true, true);
        CompletableFuture<String> done = new CompletableFuture<>();
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "GET", () -> {
            viaTheBuilder().subscribe(done::complete, done::completeExceptionally);
            return Mono.never().block();
        });
        Upstream.Call call = upstream.next();
        passTimeUntil(app, answer::isDone);
        call.begin().send("whole").end();

        assertThat(done.join()).isEqualTo("whole");
    }

    @Test
    void aResponseThatNobodyClosesGivesItsPermitBackAsGarbage() throws Exception {
        start(true, true);
        CompletableFuture<Void> dropped = runAsync(() -> app.bean(RestClient.class).get().uri(upstream.url())
                .exchange((_, _) -> true, false), Thread::startVirtualThread);
        upstream.next().begin();
        dropped.join();

        eventually(() -> {
            System.gc();
            return limit().inUse() == 0;
        });
    }

    @Test
    void aSharedBuilderIsNotChangedByBuilding() {
        start(true, true);
        WebClient.Builder builder = app.bean(WebClient.Builder.class);
        builder.build();
        builder.filters(filters -> assertThat(filters).hasSize(1));
    }

    @Test
    @SuppressWarnings("removal")
    void aTemplateWhoseFactoryTheApplicationHasWrappedTakesOnePermit() throws Exception {
        start(true, true);
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "GET", () -> app
                .bean(org.springframework.web.client.RestTemplate.class).getForObject(upstream.url(), String.class));
        upstream.next().begin().send("whole").end();
        assertThat(answer.join().body()).isEqualTo("whole");
    }

    @Test
    void aResponseThatAnAsyncRequestHasLeftOpenGivesItsPermitBack() throws Exception {
        start(true, true);
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "GET", () -> {
            Object open = app.bean(RestClient.class).get().uri(upstream.url()).exchange((_, it) -> it, false);
            DeferredResult<String> result = new DeferredResult<>(null, () -> open);
            result.setResult("done");
            return result;
        });
        upstream.next().begin();
        assertThat(answer.join().body()).isEqualTo("done");

        eventually(() -> {
            System.gc();
            return limit().inUse() == 0;
        });
    }

    @Test
    void anAuthenticatorsCallToTheSameHostNeedsNoSecondPermit() throws Exception {
        start(true, true);
        OkHttpClient client = app.bean(OkHttpClient.class);
        Request request = new Request.Builder().url(upstream.url()).build();
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "GET", () -> {
            SHOP.set("acme");
            try (Response response = client.newBuilder().authenticator((_, _) -> {
                try (Response token = client.newCall(request).execute()) {
                    return request.newBuilder().header("Token", token.body().string()).build();
                }
            }).build().newCall(request).execute()) {
                return response.body().string();
            }
        });
        upstream.next().begin(401, "text/plain").end();
        upstream.next().begin().send("fresh").end();
        Upstream.Call again = upstream.next();
        again.begin().send("whole").end();

        assertThat(answer.join().body()).isEqualTo("whole");
        assertThat(again.head()).contains("Token: fresh");
    }

    @FeignClient(name = "declared", url = "${upstream}")
    interface Declared {
        @GetMapping("/")
        String get();
    }

    interface Built {
        @RequestLine("GET /")
        String get();
    }

    /** It reads a thread-local, so it must run on the caller's thread. */
    static class ShopClient implements Client {

        private final Client delegate = new feign.DefaultClient(null, null);

        @Override
        public feign.Response execute(feign.Request request, feign.Request.Options options) throws IOException {
            return delegate.execute(feign.Request.create(request.httpMethod(), request.url(),
                    Map.of("Shop", List.of(SHOP.get())), null, UTF_8, null), options);
        }
    }

    @EnableFeignClients(clients = Declared.class)
    static class Clients {

        @Value("${upstream}")
        String url;

        @Bean
        RestClient plainRestClient() {
            return RestClient.builder().defaultHeader("Shop", "acme").build();
        }

        @Bean
        @SuppressWarnings("removal")
        org.springframework.web.client.RestTemplate buffering(
                org.springframework.boot.restclient.RestTemplateBuilder builder) {
            org.springframework.web.client.RestTemplate template = builder.build();
            template.setRequestFactory(new BufferingClientHttpRequestFactory(template.getRequestFactory()));
            return template;
        }

        @Bean
        WebClientCustomizer shopFilter() {
            return builder -> builder.filter((request, next) ->
                    next.exchange(ClientRequest.from(request).header("Shop", String.valueOf(SHOP.get())).build()));
        }

        @Bean
        WebClient plainWebClient() {
            return WebClient.builder().defaultHeader("Shop", "acme").build();
        }

        @Bean
        OkHttpClient okHttp() {
            return new OkHttpClient.Builder().readTimeout(Duration.ZERO).addInterceptor(chain ->
                    chain.proceed(chain.request().newBuilder().header("Shop", SHOP.get()).build())).build();
        }

        @Bean
        feign.RequestInterceptor shopHeader() {
            return request -> request.header("Shop", SHOP.get());
        }

        private Built on(Client client) {
            return Feign.builder().client(client).retryer(Retryer.NEVER_RETRY).target(Built.class, url);
        }

        @Bean
        Built feignOnApache() {
            return on(new ApacheHttp5Client(HttpClients.custom().disableAutomaticRetries()
                    .addRequestInterceptorFirst((request, _, _) -> request.addHeader("Shop", SHOP.get())).build()));
        }

        @Bean
        Built feignOnOkHttp(OkHttpClient client) {
            return on(new feign.okhttp.OkHttpClient(client));
        }

        @Bean
        Built feignInAWrapper() {
            return on(new ShopClient());
        }
    }
}
