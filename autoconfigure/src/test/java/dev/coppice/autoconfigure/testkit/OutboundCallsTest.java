package dev.coppice.autoconfigure.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.sun.net.httpserver.HttpServer;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import dev.coppice.test.CancelEverywhere;
import dev.coppice.test.CancelRun;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.web.client.RestClient;

/** Wherever a call is cancelled, its integration leaves nothing behind, and the next call works. */
class OutboundCallsTest {

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Fixture {

        App app;
        TaskRuntime runtime;
        final List<Boolean> outcomes = new ArrayList<>();

        final void start(Class<?> beans, String... settings) {
            app = App.start(beans, Stream.concat(Stream.of(settings),
                    Stream.of("spring.main.web-application-type=none"))
                    .toArray(String[]::new));
            runtime = app.bean(TaskRuntime.class);
        }

        @AfterAll
        void close() {
            if (app != null) {
                app.close();
                assertThat(outcomes).contains(true, false);
            }
        }
    }

    abstract static class Http extends Fixture {

        private final List<String> received = new CopyOnWriteArrayList<>();
        private HttpServer server;
        private RestClient client;

        abstract String library();

        @BeforeAll
        void start() throws IOException {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
                try (exchange) {
                    received.add(exchange.getRequestMethod());
                    exchange.sendResponseHeaders(200, 1);
                    exchange.getResponseBody().write('!');
                }
            });
            server.start();
            String host = "127.0.0.1:" + server.getAddress().getPort();
            start(Object.class, "spring.http.clients.imperative.factory=" + library(), "coppice.limits.stock.permits=1",
                    "coppice.limits.stock.hosts=" + host);
            client = app.bean(RestClient.Builder.class).baseUrl("http://" + host).build();
        }

        @AfterAll
        void stopTheServer() {
            server.stop(0);
        }

        @CancelEverywhere
        void reservationIsAlwaysReleased(CancelRun run) {
            received.clear();

            outcomes.add(run.attempt(() -> {
                try {
                    assertThat(client.get().retrieve().body(String.class)).isEqualTo("!");
                    client.post().body("reserve").retrieve().toBodilessEntity();
                } finally {
                    if (Tasks.isCancelled()) {
                        Tasks.shield(Duration.ofSeconds(30), () -> client.delete().retrieve().toBodilessEntity());
                    }
                }
            }));

            assertThat(received.getLast()).isEqualTo(outcomes.size() <= 2 ? "POST" : "DELETE");
            assertThat(client.get().retrieve().body(String.class)).isEqualTo("!");
        }
    }

    @Nested
    class Jdk extends Http {
        @Override
        String library() {
            return "jdk";
        }
    }

    @Nested
    class Apache extends Http {
        @Override
        String library() {
            return "http-components";
        }
    }

    @Nested
    class Jetty extends Http {
        @Override
        String library() {
            return "jetty";
        }
    }

    abstract static class Redis extends Fixture {

        private Server server;

        abstract String library();

        @BeforeAll
        void start() throws Exception {
            server = Server.redis();
            start(RedissonBean.class, "test.with=data.redis", "spring.data.redis.client-type=" + library(),
                    "spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + server.port());
        }

        @AfterAll
        @Override
        void close() {
            super.close();
            if (server != null) {
                assertDoesNotThrow(server::close);
            }
        }

        @CancelEverywhere
        void lockIsAlwaysReleased(CancelRun run) {
            StringRedisTemplate redis = app.bean(StringRedisTemplate.class);

            outcomes.add(run.attempt(() -> {
                assertThat(redis.opsForValue().setIfAbsent("lock", "held")).isTrue();
                try {
                    redis.opsForValue().get("stock");
                    app.bean(RedissonClient.class).getAtomicLong("sold").incrementAndGet();
                } finally {
                    redis.delete("lock");
                }
            }));

            assertThat(redis.hasKey("lock")).isFalse();
        }
    }

    @Nested
    class Lettuce extends Redis {
        @Override
        String library() {
            return "lettuce";
        }
    }

    @Nested
    class Jedis extends Redis {
        @Override
        String library() {
            return "jedis";
        }
    }

    @Nested
    class Jms extends Fixture {

        @BeforeAll
        void start() {
            start(Object.class, "test.with=artemis,jms", "spring.artemis.mode=embedded");
        }

        @CancelEverywhere
        void sendIsNeverCut(CancelRun run) {
            JmsTemplate jms = app.bean(JmsTemplate.class);

            outcomes.add(run.attempt(() -> {
                jms.convertAndSend("orders", "placed");
                Tasks.checkpoint();
            }));

            assertThat(jms.receiveAndConvert("orders")).isEqualTo("placed");
        }
    }

    static class RedissonBean {

        @Bean(destroyMethod = "shutdown")
        RedissonClient redisson(@Value("${spring.data.redis.port}") int port) {
            Config config = new Config();
            config.useSingleServer().setAddress("redis://127.0.0.1:" + port);
            return Redisson.create(config);
        }
    }
}
