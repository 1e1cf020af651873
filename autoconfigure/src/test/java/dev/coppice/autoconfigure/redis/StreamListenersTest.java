package dev.coppice.autoconfigure.redis;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.spi.Extensions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;
import org.springframework.data.redis.stream.Subscription;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;

class StreamListenersTest {
    @AutoClose
    private Server server;

    @ParameterizedTest
    @ValueSource(classes = {ContainerBean.class, SubscriptionBean.class, RegisteredLater.class})
    void allThatHasBeenReadIsHandledAsRootsWhileTheBeansAreOpen(Class<? extends Orders> beans) throws Exception {
        server = Server.redis();
        try (Jedis redis = new Jedis("127.0.0.1", server.port())) {
            redis.xgroupCreate("orders", "shop", new StreamEntryID(), true);
            App app = App.start(beans, "test.with=data.redis", "spring.data.redis.repositories.enabled=false",
                    "spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + server.port(),
                    "coppice.shutdown.timeout=60s", "coppice.shutdown.cleanup=59900ms");
            Orders orders = app.bean(beans);
            try (app; var together = redis.multi()) {
                for (String id : List.of("1", "2", "3")) {
                    together.xadd("orders", StreamEntryID.NEW_ENTRY, Map.of("id", id));
                }
                together.exec();
                eventually(() -> !orders.paths.isEmpty());
            }
            assertThat(redis.lrange("handled", 0, -1)).containsExactly("1", "2", "3");
            assertThat(orders.paths).containsExactly("orders");
            assertThat(orders.runtime.shutdown(Duration.ZERO).finished()).isEqualTo(3);
        }
    }

    abstract static class Orders {
        final Set<String> paths = ConcurrentHashMap.newKeySet();
        @Autowired
        TaskRuntime runtime;
        @Autowired
        StringRedisTemplate template;

        static StreamMessageListenerContainer<String, MapRecord<String, String, String>> container(
                RedisConnectionFactory connections) {
            return StreamMessageListenerContainer.create(
                    connections, StreamMessageListenerContainerOptions.builder().pollTimeout(ofMillis(100)).build());
        }

        Subscription listen(StreamMessageListenerContainer<String, MapRecord<String, String, String>> container) {
            return container.receiveAutoAck(
                    Consumer.from("shop", "one"), StreamOffset.create("orders", ReadOffset.lastConsumed()), record -> {
                        paths.add(Support.path());
                        eventually(() -> Extensions.of(runtime).diagnostics().summary()
                                .state() == RuntimeSnapshot.State.CANCELLING);
                        template.opsForList().rightPush("handled", record.getValue().get("id"));
                    });
        }
    }

    static class ContainerBean extends Orders {
        @Bean
        StreamMessageListenerContainer<?, ?> orders(RedisConnectionFactory connections) {
            var container = container(connections);
            listen(container);
            return container;
        }
    }

    static class SubscriptionBean extends Orders {
        @Bean
        Subscription orders(RedisConnectionFactory connections) {
            var container = container(connections);
            container.start();
            return listen(container);
        }
    }

    static class RegisteredLater extends Orders {
        @Bean
        StreamMessageListenerContainer<String, MapRecord<String, String, String>> orders(
                RedisConnectionFactory connections) {
            return container(connections);
        }

        @Bean
        ApplicationRunner register(StreamMessageListenerContainer<String, MapRecord<String, String, String>> orders) {
            return _ -> listen(orders);
        }
    }
}
