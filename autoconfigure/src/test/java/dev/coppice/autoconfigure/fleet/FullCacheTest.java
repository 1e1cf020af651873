package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.fleet.Simulation.KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.Finding;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

/** A Redis that is also the application's cache, and is full. */
class FullCacheTest {
    private static final String ENTRY = "x".repeat(10_000);

    @AutoClose
    private Server server;
    @AutoClose
    private Jedis redis;

    @BeforeEach
    void startRedis() throws Exception {
        server = Server.redis("redis-server", Support.freePort(), "maxmemory 8mb\nmaxmemory-policy volatile-ttl");
        redis = new Jedis("127.0.0.1", server.port());
    }

    private static int share(App app) {
        return app.bean(Fleet.class).member.with("stock", Lease::state).share();
    }

    private void fillTheCache() {
        for (int entry = 0; entry < 200; entry++) {
            redis.set(UUID.randomUUID().toString(), ENTRY, SetParams.setParams().ex(30 * 24 * 3600));
        }
    }

    private static boolean isLearning(App app) {
        return app.bean(Fleet.class).member.with("stock", Lease::state).learning();
    }

    @Test
    void theTotalHoldsTheCauseIsNamedAndTheKeyIsEvictedNoMore() {
        try (App first = Apps.start(server.port()); App second = Apps.start(server.port())) {
            eventually(() -> share(first) == 15 && share(second) == 15);
            assertThat(redis.ttl(KEY)).isBetween(1L, 10L);
            eventually(() -> {
                fillTheCache();
                assertThat(share(first) + share(second)).isEqualTo(30);
                return redis.ttl(KEY) > 10 && !isLearning(first) && !isLearning(second);
            });
            assertThat(Stream.of(first, second)
                    .flatMap(app -> app.bean(TaskRuntime.class).snapshot().findings().stream()))
                    .anyMatch(finding -> finding.type() == Finding.Type.FLEET_KEY_EVICTED);
        }
    }

    @Test
    void aKeyThatKeepsVanishingIsAFindingAndTheShareStays() {
        try (App app = Apps.start(server.port())) {
            eventually(() -> share(app) == 30);
            eventually(() -> redis.del(KEY) == 1 && !app.bean(TaskRuntime.class).snapshot().findings().isEmpty());
            Finding finding = app.finding(Finding.Type.FLEET_KEY_EVICTED);
            assertThat(finding.evidence()).contains(KEY, "keeps its 30 permits");
            assertThat(finding.remedy()).contains("maxmemory");
        }
    }
}
