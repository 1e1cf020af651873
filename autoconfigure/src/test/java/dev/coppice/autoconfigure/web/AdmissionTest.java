package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.http.ResponseEntity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.firewall.FirewalledRequest;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.UrlBasedCorsConfigurationSource;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.config.annotation.CorsRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Who holds a place, and what those hear who get none. */
class AdmissionTest {
    private static final String SHOP = "https://shop.example";
    private static App app;
    private static Pages pages;

    @BeforeAll
    static void start() {
        app = App.start(List.of(App.WithoutDatabase.class, Cors.class, Pages.class), "coppice.web.max-in-flight=2",
                "management.endpoint.health.group.ready.include=ping",
                "management.endpoint.health.group.ready.additional-path=server:/healthz",
                "coppice.web.paths[0].pattern=/files/**", "coppice.web.paths[0].request-timeout=1h",
                "coppice.web.paths[1].pattern=/polls/**", "coppice.web.paths[1].max-in-flight=0",
                "coppice.web.paths[2].pattern=/downloads/**", "coppice.web.paths[2].request-timeout=300ms",
                "spring.mvc.async.request-timeout=1h", "server.tomcat.connection-timeout=1h");
        pages = app.bean(Pages.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    @AfterEach
    void everyPlaceComesBack() {
        for (Runnable answer = pages.waiting.poll(); answer != null; answer = pages.waiting.poll()) {
            answer.run();
        }
        eventually(() -> inFlight() == 0);
    }

    private static int inFlight() {
        return app.json("/actuator/runtime").at("/admission/requests/inFlight").asInt();
    }

    private static List<CompletableFuture<HttpResponse<String>>> park(String path, int count) {
        int before = pages.waiting.size();
        List<CompletableFuture<HttpResponse<String>>> sent =
                Stream.generate(() -> app.send(path)).limit(count).toList();
        eventually(() -> pages.waiting.size() == before + count && pages.onAThread.get() == 0);
        return sent;
    }

    @ParameterizedTest
    @ValueSource(strings = {"/deferred", "/future"})
    void anAsyncRequestHoldsItsPlaceUntilItIsAnswered(String path) {
        List<CompletableFuture<HttpResponse<String>>> admitted = park(path, 2);
        assertThat(Stream.generate(() -> app.get(path).statusCode()).limit(4)).containsOnly(503);
        everyPlaceComesBack();
        assertThat(admitted).allSatisfy(answer -> assertThat(answer.join().body()).isEqualTo("done"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/events", "/wrapped-events", "/flux", "/polls/deferred"})
    void eventStreamsAndExemptLongPollsHoldNone(String path) {
        for (int i = 0; i < 3; i++) {
            park(path, 1);
            eventually(() -> inFlight() == 0);
        }
    }

    @Test
    void aHealthGroupOnItsAdditionalPathIsAnswered() {
        park("/deferred", 2);
        assertThat(app.get("/healthz").statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/cors/annotated", "/cors/mapped", "/cors/filtered", "/cors/secured"})
    void aRefusalHasTheApplicationsCorsHeaders(String path) throws Exception {
        HttpResponse<String> served = app.get(path, "Origin", SHOP);
        eventually(() -> inFlight() == 0);
        park("/deferred", 2);
        HttpResponse<String> refused = app.get(path, "Origin", SHOP);
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.headers().allValues("Access-Control-Allow-Origin")).containsExactly(SHOP)
                .isEqualTo(served.headers().allValues("Access-Control-Allow-Origin"));
        assertThat(app.get(path, "Origin", "https://other.example").statusCode()).isEqualTo(403);
        HttpResponse<Void> preflight = app.client().send(HttpRequest.newBuilder(app.uri(path))
                .method("OPTIONS", HttpRequest.BodyPublishers.noBody())
                .headers("Origin", SHOP, "Access-Control-Request-Method", "GET").build(),
                HttpResponse.BodyHandlers.discarding());
        assertThat(preflight.statusCode()).isEqualTo(200);
        assertThat(app.get("/nowhere", "Origin", SHOP).statusCode()).isEqualTo(503);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/files/../actuator/a", "/files/%2e%2e/actuator/a", "/files;a=b/../other", "/%66iles/a"})
    void rulesSeeThePathAsMvcDoes(String path) {
        assertThat(app.get(path).body()).isEqualTo("has a deadline");
        eventually(() -> inFlight() == 0);
        park("/deferred", 2);
        assertThat(app.get(path).statusCode()).isEqualTo(503);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/downloads/blocking", "/downloads/async"})
    void aClientThatStopsReadingLosesItsPlaceAtTheDeadline(String path) throws Exception {
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), app.uri("/").getPort())) {
            client.getOutputStream().write(("GET " + path + " HTTP/1.1\r\nHost: test\r\n\r\n").getBytes(US_ASCII));
            assertThat(client.getInputStream().readNBytes(12)).asString(US_ASCII).isEqualTo("HTTP/1.1 200");
            eventually(() -> inFlight() == 0);
        }
    }

    @EnableWebSecurity
    static class Cors implements WebMvcConfigurer {
        private static UrlBasedCorsConfigurationSource allowing(String path) {
            CorsConfiguration rule = new CorsConfiguration();
            rule.addAllowedOrigin(SHOP);
            UrlBasedCorsConfigurationSource source = new UrlBasedCorsConfigurationSource();
            source.registerCorsConfiguration(path, rule);
            return source;
        }

        @Override
        public void addCorsMappings(CorsRegistry registry) {
            registry.addMapping("/cors/mapped").allowedOrigins(SHOP);
        }

        @Bean
        FilterRegistrationBean<CorsFilter> ownCors() {
            FilterRegistrationBean<CorsFilter> filter =
                    new FilterRegistrationBean<>(new CorsFilter(allowing("/cors/filtered")));
            filter.addUrlPatterns("/cors/filtered");
            return filter;
        }

        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return http.securityMatcher("/cors/secured").cors(cors -> cors.configurationSource(allowing("/**")))
                    .build();
        }

        /** Lets paths with dots through, as an application without Spring Security does. */
        @Bean
        HttpFirewall firewall() {
            return new HttpFirewall() {
                @Override
                public FirewalledRequest getFirewalledRequest(HttpServletRequest request) {
                    return new FirewalledRequest(request) {
                        @Override
                        public void reset() {}
                    };
                }

                @Override
                public HttpServletResponse getFirewalledResponse(HttpServletResponse response) {
                    return response;
                }
            };
        }
    }

    @RestController
    static class Pages {
        final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
        final AtomicInteger onAThread = new AtomicInteger();

        @Bean
        FilterRegistrationBean<Filter> counting() {
            FilterRegistrationBean<Filter> outermost = new FilterRegistrationBean<>((request, response, chain) -> {
                onAThread.incrementAndGet();
                try {
                    chain.doFilter(request, response);
                } finally {
                    onAThread.decrementAndGet();
                }
            });
            outermost.setOrder(Ordered.HIGHEST_PRECEDENCE);
            return outermost;
        }

        @GetMapping({"/deferred", "/polls/deferred"})
        DeferredResult<String> deferred() {
            DeferredResult<String> result = new DeferredResult<>();
            waiting.add(() -> result.setResult("done"));
            return result;
        }

        @GetMapping("/future")
        CompletableFuture<String> future() {
            CompletableFuture<String> result = new CompletableFuture<>();
            waiting.add(() -> result.complete("done"));
            return result;
        }

        @GetMapping("/events")
        SseEmitter events() {
            SseEmitter events = new SseEmitter();
            waiting.add(events::complete);
            return events;
        }

        @GetMapping("/wrapped-events")
        ResponseEntity<SseEmitter> wrappedEvents() {
            return ResponseEntity.ok(events());
        }

        @GetMapping(path = "/flux", produces = "text/event-stream")
        Flux<String> flux() {
            return Mono.fromFuture(future()).flux();
        }

        @CrossOrigin(SHOP)
        @GetMapping("/cors/annotated")
        String annotated() {
            return "served";
        }

        @GetMapping({"/cors/mapped", "/cors/filtered", "/cors/secured"})
        String plain() {
            return "served";
        }

        @GetMapping("/files/**")
        String file() {
            return Tasks.remaining().isPresent() ? "has a deadline" : "has none";
        }

        @GetMapping("/downloads/blocking")
        void blocking(OutputStream body) throws IOException {
            while (true) {
                body.write(new byte[1 << 16]);
            }
        }

        @GetMapping("/downloads/async")
        StreamingResponseBody async() {
            return this::blocking;
        }
    }
}
