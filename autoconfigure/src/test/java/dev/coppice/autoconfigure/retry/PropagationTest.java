package dev.coppice.autoconfigure.retry;

import static dev.coppice.autoconfigure.retry.Service.thrice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.Priority;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;

/** What a service sends to its own hosts, and what it accepts. */
class PropagationTest {

    private static final String TENANT = "Müller & Söhne; priority=sheddable,\r\nX: 1";
    private static final String[] CRITICAL =
        {CallContext.HEADER, "priority=critical;timeout=60000;tenant=" + URLEncoder.encode(TENANT, UTF_8)};

    private static App app;
    private final Peer peer = new Peer();

    PropagationTest() throws IOException {}

    @BeforeAll
    static void start() {
        app = Service.start(Object.class, "coppice.propagation.send-to[0]=HTTP://127.0.0.*/",
                "coppice.propagation.send-to[1]=stock", "coppice.propagation.accept=true",
                "coppice.web.deadline-header.accept=true", "logging.level.org.apache.catalina=off");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @AfterEach
    void stopThePeer() {
        peer.close();
    }

    private static Callable<Object> call(String client, String url, String body) {
        return () -> app.bean(Clients.class).call(client, url, body);
    }

    private static String describeTheTree() {
        return Tasks.priority() + " " + Tasks.tenant().orElse("-") + " "
                + Tasks.remaining().map(left -> left.plusSeconds(30).toMinutes()).orElse(0L);
    }

    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void aListedHostIsToldAndNoOther(String client) {
        peer.script = _ -> new Peer.Answer(peer.arrivals.size() == 1 ? 500 : 200);
        Service.get(app, () -> thrice(call(client, peer.url(), "order")), CRITICAL);
        Service.get(app, call(client, peer.unlistedUrl(), null), CRITICAL);

        CallContext first = CallContext.parse(peer.arrivals.getFirst().context());
        assertThat(first).extracting("priority", "tenant", "retry").containsExactly(Priority.CRITICAL, TENANT, false);
        assertThat(first.timeout()).isPositive().isLessThan(Duration.ofMinutes(1));
        assertThat(CallContext.parse(peer.arrivals.get(1).context()).retry()).isTrue();
        assertThat(peer.arrivals.get(2).context()).isNull();
    }

    /** An unlisted host's call shows what the client does by itself. */
    @ParameterizedTest
    @MethodSource(Clients.ALL)
    void aRedirectIsFollowedAsBeforeButWithoutTheContext(String client) throws IOException {
        try (Peer other = new Peer()) {
            for (int status : List.of(301, 302, 303, 307, 308)) {
                // By itself, Jetty's client may fail the redirect of a POST, and follow it all the same.
                for (String body : client.endsWith("jetty") ? new String[1] : new String[] {null, "order"}) {
                    peer.answer(status, "Location", other.unlistedUrl() + "/moved?to=a%20b");
                    Function<String, List<Object>> outcome = url -> {
                        other.arrivals.clear();
                        HttpResponse<String> answer = Service.get(app, call(client, url, body), CRITICAL);
                        assertThat(other.arrivals).allMatch(arrival -> arrival.context() == null);
                        return List.of(answer.statusCode(), other.arrivals.stream()
                                .map(arrival -> List.of(arrival.method(), arrival.path(), arrival.body())).toList());
                    };
                    List<Object> byItself = outcome.apply(peer.unlistedUrl());
                    List<Object> listed = outcome.apply(peer.url());
                    if (body == null || !client.equals("feignOnItsDefault")) { // That throws, where Coppice follows.
                        assertThat(listed).as("%d with %s", status, body).isEqualTo(byItself);
                    }
                    assertThat(peer.arrivals.get(peer.arrivals.size() - 2).context()).isNull();
                    assertThat(peer.arrivals.getLast().context()).isNotNull();
                }
            }
        }
    }

    @Test
    void aContextThatTheApplicationCopiesIsReplacedAndItsCredentialsStayWithTheirHost() throws IOException {
        try (Peer other = new Peer()) {
            peer.answer(302, "Location", other.url());
            Service.get(app, () -> app.bean(RestClient.Builder.class)
                    .requestFactory(org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder.jdk().build())
                    .build().get().uri(peer.url()).header(CallContext.HEADER, "priority=critical")
                    .header("Authorization", "secret").header("Shop", "acme").retrieve().body(String.class));

            assertThat(peer.arrivals.getFirst().headers().get(CallContext.HEADER)).containsExactly("priority=normal");
            assertThat(other.arrivals.getFirst().headers()).containsKey("Shop").doesNotContainKey("Authorization");
        }
    }

    @Test
    void aFilterThatChoosesAnotherHostTakesNoContextThere() {
        WebClient covered = app.bean(WebClient.Builder.class).build();
        Service.get(app, () -> covered.mutate().filter((request, next) ->
                        next.exchange(ClientRequest.from(request).url(URI.create(peer.unlistedUrl())).build())).build()
                .get().uri(peer.url()).retrieve().bodyToMono(String.class).block(), CRITICAL);

        assertThat(peer.arrivals).extracting(Peer.Arrival::context).containsOnlyNulls();
    }

    @Test
    void aHostThatShedsSaysSoAndIsBelievedForAWhile() {
        try (App last =
                Service.start(Object.class, "coppice.propagation.accept=true", "coppice.web.shedding.enabled=true")) {
            last.bean(Service.class).handler = () -> "done";
            URI url = last.uri("/run");
            OutboundCall toTheLast = org.mockito.Mockito.mock(OutboundCall.class, _ -> url.getAuthority());
            Callable<Object> sheds =
                    () -> app.bean(Downstreams.class).attempt(Caller.current(), toTheLast, true).hostSheds();
            for (String client : List.of("OkHttp", "WebClient on jdk")) {
                assertThat(Service.get(app, sheds).body()).isEqualTo("false");
                Service.get(app, call(client, url.toString(), null));
                assertThat(Service.get(app, sheds).body()).isEqualTo("true");
                app.bean(Service.class).nanos.addAndGet(TimeUnit.SECONDS.toNanos(5));
            }
            assertThat(last.get("/run").headers().firstValue("Coppice-Shedding")).isEmpty();
        }
    }

    @Test
    void aCallThatNothingWaitsForIsSentNoDeadline() {
        Service.get(app, () -> app.bean(WebClient.Builder.class).build().post().uri(peer.url()).retrieve()
                .toBodilessEntity().subscribe().toString(), CRITICAL);

        Support.eventually(() -> !peer.arrivals.isEmpty());
        assertThat(CallContext.parse(peer.arrivals.getFirst().context())).extracting("priority", "timeout")
                .containsExactly(Priority.CRITICAL, null);
    }

    @Test
    void theShorterOfBothDeadlineHeadersApplies() {
        assertThat(Service.get(app, PropagationTest::describeTheTree, CallContext.HEADER,
                "priority=SHEDDABLE; timeout=600000; later=1; tenant=a+b", "X-Request-Timeout-Ms", "1200000").body())
                .isEqualTo("SHEDDABLE a b 10");
        assertThat(Service.get(app, PropagationTest::describeTheTree,
                CallContext.HEADER, "timeout=600000", "X-Request-Timeout-Ms", "300000").body()).isEqualTo("NORMAL - 5");
    }

    static Stream<String> malformed() {
        return Stream.of("", ";", "timeout=-1", "timeout=1e3", "timeout=" + "9".repeat(20), "tenant=%zz", "tenant=a b",
                "priority=critical", "retry", "tenant=" + "x".repeat(4000)).map("priority=critical;"::concat);
    }

    @ParameterizedTest
    @MethodSource("malformed")
    void aMalformedHeaderIsIgnored(String value) {
        assertThat(Service.get(app, PropagationTest::describeTheTree, CallContext.HEADER, value).body())
                .isEqualTo("NORMAL - 0");
    }

    @Test
    void theLongestTenantFitsInAnyScript() {
        CallContext longest = new CallContext(Priority.SHEDDABLE, Duration.ofDays(1), "語".repeat(500), true);

        assertThat(CallContext.parse(longest.format()).tenant()).isEqualTo("語".repeat(128));
    }

    @Test
    void withoutAcceptAHeaderChangesNothingAndNoAdviceIsGiven() {
        try (App other = Service.start(Object.class, "coppice.propagation.send-to=127.0.0.1")) {
            assertThat(Service.get(other, PropagationTest::describeTheTree, CRITICAL).body()).isEqualTo("NORMAL - 0");

            peer.answer(500);
            assertThat(Service.get(other, () ->
                    thrice(() -> other.bean(Clients.class).call("OkHttp", peer.url(), null)))
                    .headers().firstValue("Coppice-Retry")).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tomcat", "jetty"})
    void onlyOneServiceOfAChainRetries(String server) {
        peer.answer(500);
        try (App middle = Service.start(server.equals("jetty") ? Jetty.class : Object.class,
                "coppice.propagation.accept=true")) {
            Callable<Object> last = () -> middle.bean(Clients.class).call("RestClient on jdk", peer.url(), null);
            Callable<Object> first = () -> thrice(call("RestClient on jdk", middle.uri("/run").toString(), null));
            Callable<Object> handled = () -> {
                Throwable failure = org.assertj.core.api.Assertions.catchThrowable(() -> thrice(last));
                return ResponseEntity.status(502).body(failure.getMessage());
            };
            for (Callable<Object> handler : List.<Callable<Object>>of(() -> thrice(last), handled, last)) {
                middle.bean(Service.class).handler = handler;
                peer.arrivals.clear();

                assertThat(Service.get(app, first).headers().firstValue("Coppice-Retry")).hasValue("no");
                assertThat(peer.arrivals).hasSize(3);
            }
        }
    }

    @Test
    void badLuckAtAHostWhoseRetriesSucceedLeavesTheCallerItsRetry() {
        peer.script = _ -> new Peer.Answer(peer.arrivals.size() % 2 == 1 ? 500 : 200);
        Callable<Object> handler = () -> thrice(call("OkHttp", peer.url(), null));
        for (int request = 0; request < 10; request++) {
            assertThat(Service.get(app, handler).statusCode()).isEqualTo(200);
        }
        peer.answer(500);

        assertThat(Service.get(app, handler).headers().firstValue("Coppice-Retry")).isEmpty();
        assertThat(Service.get(app, handler).headers().firstValue("Coppice-Retry")).hasValue("no");
    }

    @Test
    void aGroupIsListedByItsNameAndAPortCanBeGiven() {
        Propagation propagation = sendingTo(" Stock, a.b:80 *.shop.internal");

        assertThat(propagation.sendsToGroup("stock")).isTrue();
        assertThat(propagation.sendsToGroup("x.shop.internal")).isFalse();
        assertThat(Stream.of("a.b:80", "a.b:81", "x.Shop.internal:1", "x.shop.internal.example:1", "stocks:80")
                .filter(propagation::sendsTo)).containsExactly("a.b:80", "x.Shop.internal:1");
        assertThatThrownBy(() -> sendingTo("stock/api"))
                .hasMessageContaining("coppice.propagation.send-to has 'stock/api'");
    }

    private static Propagation sendingTo(String typed) {
        return new Propagation(new CoppiceProperties.Propagation(List.of(typed), false));
    }

    static class Jetty {

        @Bean
        JettyServletWebServerFactory server() {
            return new JettyServletWebServerFactory();
        }
    }
}
