package dev.coppice.autoconfigure.cutting;

import static dev.coppice.autoconfigure.Support.waitForever;
import static dev.coppice.autoconfigure.cutting.Scripted.passTheDeadline;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Lettuce, Jedis and Redisson, against a Redis that is slow. */
class RedisTest {

    private static Server redis;
    private App app;

    @BeforeAll
    static void startRedis() throws Exception {
        redis = Server.redis();
    }

    @AfterAll
    static void stopRedis() throws IOException {
        redis.close();
    }

    @AfterEach
    void stop() {
        app.close();
    }

    private void start(String client, boolean virtual) {
        app = Scripted.start(List.of(App.WithoutDatabase.class, Clients.class), virtual, "test.with=data.redis",
                "spring.data.redis.client-type=" + (client.equals("jedis") ? client : "lettuce"),
                "spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + redis.port(),
                "spring.data.redis.timeout=60s");
    }

    private Object read(String client) {
        return client.equals("redisson") ? app.bean(RedissonClient.class).getBucket("absent").get()
                : app.bean(StringRedisTemplate.class).opsForValue().get("absent");
    }

    private void write(String client, String key) {
        if (client.equals("redisson")) {
            app.bean(RedissonClient.class).getBucket(key).set("written");
        } else {
            app.bean(StringRedisTemplate.class).opsForValue().set(key, "written");
        }
    }

    private static void signal(String signal) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + redis.process().pid()).start().waitFor())
                .isZero();
    }

    /** Sends a request while Redis is stopped, and lets its deadline pass. The caller lets Redis go on. */
    private CompletableFuture<HttpResponse<String>> lateAtRedis(Callable<Object> handler) throws Exception {
        CountDownLatch began = new CountDownLatch(1);
        signal("STOP");
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "GET", () -> {
            began.countDown();
            return handler.call();
        });
        began.await();
        passTheDeadline(app);
        return answer;
    }

    @ParameterizedTest
    @CsvSource({"lettuce,true", "lettuce,false", "jedis,true", "redisson,true", "redisson,false"})
    void aReadIsCutWithTheFlagClearAndAWriteEnds(String client, boolean virtual) throws Exception {
        start(client, virtual);
        write(client, "warm");
        CompletableFuture<Boolean> flag = new CompletableFuture<>();
        try {
            assertThat(lateAtRedis(() -> {
                try {
                    return read(client);
                } finally {
                    flag.complete(Thread.currentThread().isInterrupted());
                }
            }).join().statusCode()).isEqualTo(504);
        } finally {
            signal("CONT");
        }
        assertThat(flag.join()).isFalse();
        assertThat(Scripted.profile(app, "GET /run").waits()).extracting("kind", "subject", "deadlines")
                .containsExactly(tuple("redis", "127.0.0.1:" + redis.port(), 1L));

        write(client, "warm");
        CompletableFuture<HttpResponse<String>> answer = lateAtRedis(() -> {
            write(client, "key");
            return "written";
        });
        signal("CONT");
        assertThat(answer.join().body()).isEqualTo("written");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLockThatIsGrantedLateIsReleased(boolean virtual) throws Exception {
        start("redisson", virtual);
        RLock lock = app.bean(RedissonClient.class).getLock("lock");
        CompletableFuture<HttpResponse<String>> answer = lateAtRedis(() -> {
            assertThat(lock.tryLock(1, TimeUnit.HOURS)).isTrue();
            try {
                return waitForever();
            } catch (InterruptedException cut) {
                Thread.currentThread().interrupt();
                throw cut;
            } finally {
                lock.unlock();
            }
        });
        signal("CONT");
        assertThat(answer.join().statusCode()).isEqualTo(504);
        assertThat(lock.isLocked()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lettuce", "jedis", "redisson"})
    void aWriteIsAnEffectAndAReadIsNot(String client) {
        start(client, true);
        RootScope root = app.bean(TaskRuntime.class).rootScope(RootScope.REQUEST, "POST /orders");
        root.run(_ -> {
            read(client);
            assertThat(root.hasEffects()).isFalse();
            write(client, "key");
            assertThat(root.hasEffects()).isTrue();
        });
    }

    @Test
    void theFactoryAndItsConnectionsKeepTheirClassesAndTransactionsWork() {
        start("lettuce", true);
        StringRedisTemplate template = app.bean(StringRedisTemplate.class);
        app.bean(TaskRuntime.class).runScope("request", _ -> {
            try (RedisConnection connection = app.bean(LettuceConnectionFactory.class).getConnection()) {
                assertThat(connection).isInstanceOf(LettuceConnection.class);
                connection.multi();
                connection.stringCommands().incr("counted".getBytes(UTF_8));
                assertThat(connection.exec()).containsExactly(1L);
            }
            assertThat(template.executePipelined((RedisCallback<Object>) connection ->
                    connection.stringCommands().incr("counted".getBytes(UTF_8)))).containsExactly(2L);
        });
    }

    static class Clients {
        @Bean(destroyMethod = "shutdown")
        RedissonClient redisson() {
            Config config = new Config();
            config.useSingleServer().setAddress("redis://127.0.0.1:" + redis.port()).setTimeout(60_000)
                    .setConnectionMinimumIdleSize(2);
            return Redisson.create(config);
        }
    }
}
