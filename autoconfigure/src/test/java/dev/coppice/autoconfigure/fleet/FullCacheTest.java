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
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;
import tools.jackson.databind.json.JsonMapper;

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

    private long began() {
        return JsonMapper.shared().readTree(redis.hget(KEY, "fleet")).get("began").asLong();
    }

    @Test
    void theKeyOutlivesTheCachesEntriesAndGoesSoonAfterTheLastReplica() {
        try (App first = Apps.start(server.port())) {
            try (App second = Apps.start(server.port())) {
                eventually(() -> share(first) + share(second) == 30);
                long began = began();
                for (int entry = 0; entry < 10_000; entry++) {
                    redis.set(UUID.randomUUID().toString(), ENTRY, SetParams.setParams().ex(30 * 24 * 3600));
                }
                assertThat(redis.dbSize()).isLessThan(1000);
                assertThat(began()).isEqualTo(began);
            }
            assertThat(redis.ttl(KEY)).isGreaterThan(30 * 24 * 3600);
        }
        assertThat(redis.ttl(KEY)).isBetween(0L, 10L);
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
