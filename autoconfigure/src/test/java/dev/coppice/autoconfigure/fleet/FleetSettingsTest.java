package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.Server;
import dev.coppice.autoconfigure.Support;
import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.InvalidSettingException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import redis.clients.jedis.Jedis;

/** Start-up and shutdown, with and without what a fleet needs. */
class FleetSettingsTest {
    private final ApplicationContextRunner shared = Support.runner()
            .withPropertyValues("spring.application.name=shop", "coppice.limits.stock.fleet-permits=30");

    private static ApplicationContextRunner on(int port, ApplicationContextRunner runner) {
        return runner.withConfiguration(AutoConfigurations.of(DataRedisAutoConfiguration.class))
                .withPropertyValues("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + port);
    }

    private static void failsWith(ApplicationContextRunner runner, String... words) {
        runner.run(context -> assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                .isInstanceOf(InvalidSettingException.class).hasMessageContainingAll(words));
    }

    @Test
    void withoutFleetPermitsNothingLoads() {
        Support.runner().withPropertyValues("coppice.limits.stock.permits=3", "coppice.limits.stock.fleet-permits=")
                .run(context -> assertThat(context).doesNotHaveBean(CoppiceFleetAutoConfiguration.class));
    }

    @Test
    void whatIsMissingStopsStartUpWithTheRemedy() {
        failsWith(shared.withClassLoader(new FilteredClassLoader("org.springframework.data.redis")),
                "coppice.limits.stock.fleet-permits is set", "not on the classpath", "spring-boot-starter-data-redis");
        failsWith(shared, "no RedisConnectionFactory", "spring-boot-starter-data-redis");
        failsWith(shared.withPropertyValues("spring.application.name= "), "Set spring.application.name");
        failsWith(shared.withPropertyValues("coppice.limits.stock.fleet-permits=0"),
                "coppice.limits.stock.fleet-permits is 0", "between 1 and");
        failsWith(shared.withPropertyValues("coppice.limits.stock.fleet-permits=many"), "fleet-permits is 'many'");
    }

    @Test
    void aLimitWhoseNameEndsInFleetKeepsItsPermits() {
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", Map.of(
                "COPPICE_LIMITS_CAR_FLEET_PERMITS", "1", "COPPICE_LIMITS_VAN_FLEET_PERMITS", "2",
                "COPPICE_LIMITS_VAN_FLEET_MAX_WAIT", "1s", "COPPICE_LIMITS_VAN_PERMITS", "3",
                "COPPICE_LIMITS_STOCK_FLEETPERMITS", "4")));
        CoppiceProperties settings = Support.bind(environment);

        assertThat(settings.limits()).containsOnlyKeys("car-fleet", "van-fleet", "van", "stock");
        assertThat(settings.fleetPermits()).isEqualTo(Map.of("stock", 4));
    }

    @Test
    void switchedOffAnInstanceHasTheWholeTotalWithoutRedis() {
        shared.withPropertyValues("coppice.fleet.enabled=false").run(context ->
                assertThat(context.getBean(TaskRuntime.class).limit("stock").permits()).isEqualTo(30));
    }

    @Test
    void theCoverageNamesTheFleetOnlyIfALimitIsShared() throws Exception {
        String subject = "limits across replicas";
        Support.runner().run(context ->
                assertThat(context.getBean(Coverage.class).items()).noneMatch(item -> item.subject().equals(subject)));
        on(Support.freePort(), shared).run(context ->
                assertThat(context.getBean(Coverage.class).items()).contains(Coverage.Item.covered(subject)));
        shared.withPropertyValues("coppice.fleet.enabled=false").run(context ->
                assertThat(context.getBean(Coverage.class).items())
                        .contains(Coverage.Item.uncovered(subject, "coppice.fleet.enabled is false")));
    }

    @Test
    void aRedisThatIsDownStopsNeitherStartUpNorACall() throws Exception {
        int port = Support.freePort();
        on(port, shared).run(context -> {
            TaskRuntime runtime = context.getBean(TaskRuntime.class);
            assertThat(runtime.limit("stock").call(runtime.limit("stock")::permits)).isOne();
            eventually(() -> runtime.snapshot().findings().stream()
                    .anyMatch(finding -> finding.type() == Finding.Type.FLEET_UNREACHABLE));

            try (Server _ = Server.redis("redis-server", port, "")) {
                eventually(() -> runtime.limit("stock").permits() == 30 && runtime.snapshot().findings().stream()
                        .noneMatch(finding -> finding.type() == Finding.Type.FLEET_UNREACHABLE));
            }
        });
    }

    @Test
    void beansCanCallAsTheyAreMadeAndDestroyedAndNoThreadIsLeft() throws Exception {
        try (Server redis = Server.redis(); Jedis client = new Jedis("127.0.0.1", redis.port())) {
            Caller[] caller = new Caller[1];
            on(redis.port(), shared).withBean(Caller.class).run(context -> caller[0] = context.getBean(Caller.class));

            assertThat(caller[0].atStart).isEqualTo(30);
            assertThat(caller[0].atEnd).isOne();
            assertThat(StoredFormatTest.records(client).getFirst().get("held").asInt()).isOne();
            eventually(() -> Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("coppice-fleet")));
        }
    }

    @Test
    @Tag("slow")
    void theSuccessorOfAKilledReplicaStartsOnceItsBeansCanCall() throws Exception {
        try (Server redis = Server.redis(); Jedis client = new Jedis("127.0.0.1", redis.port())) {
            long now = 1000 * Long.parseLong(client.time().getFirst());
            client.hset(Simulation.KEY, "r:killed", "{\"held\":30,\"expires\":" + (now + 9000) + "}");

            on(redis.port(), shared).withBean(Caller.class)
                    .run(context -> assertThat(context.getBean(Caller.class).atStart).isEqualTo(30));
        }
    }

    @Test
    void aContextThatIsPausedJoinsAgainWithACeilingFromTheEnvironment() throws Exception {
        Map<String, Object> variables = Map.of(
                "COPPICE_LIMITS_PRICE_SERVICE_FLEET_PERMITS", " 20 ", "COPPICE_LIMITS_PRICESERVICE_PERMITS", "8");
        try (Server redis = Server.redis()) {
            on(redis.port(), Support.runner()).withPropertyValues("spring.application.name=shop")
                    .withInitializer(context -> context.getEnvironment().getPropertySources()
                            .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                    .run(context -> {
                        TaskRuntime runtime = context.getBean(TaskRuntime.class);
                        eventually(() -> runtime.limit("price-service").permits() == 8);
                        context.pause();
                        assertThat(runtime.limit("price-service").permits()).isOne();
                        context.restart();
                        eventually(() -> runtime.limit("price-service").permits() == 8);
                    });
        }
    }

    static class Caller implements AutoCloseable {
        private final TaskRuntime runtime;
        private final int atStart;
        private int atEnd;

        Caller(TaskRuntime runtime) {
            this.runtime = runtime;
            this.atStart = call();
        }

        private int call() {
            return runtime.limit("stock").call(runtime.limit("stock")::permits);
        }

        @Override
        public void close() {
            atEnd = call();
        }
    }
}
