package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.fleet.Simulation.KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What is in Redis is read by replicas of other releases. The stored text here must never change. */
class StoredFormatTest {
    private static final Map<String, String> VERSION_1 = Map.of(
            "fleet", """
                {"began":1799999000000,"learning":1799999002000,"learnt":0,"heard":1800000000000,"held":24,"total":30,
                 "replicas":1,"planned":1800000000000,"scarce":true,"wanted":true,
                 "override":{"total":36,"at":1799999500000,"ends":0,"heard":1800000000000}}""",
            "r:old-1", """
                {"sequence":1000,"heard":1800000000000,"expires":1800000010000,"total":30,"used":24,"need":50,
                 "wish":101,"ceiling":1000000,"held":24,"share":24,"target":24,"since":1799999002000}""");

    @AutoClose
    private Server server;
    @AutoClose
    private Jedis redis;

    static List<JsonNode> records(Jedis redis) {
        return redis.hgetAll(KEY).entrySet().stream().filter(field -> field.getKey().startsWith("r:"))
                .map(field -> JsonMapper.shared().readTree(field.getValue())).toList();
    }

    @BeforeEach
    void startRedis() throws Exception {
        server = Server.redis();
        redis = new Jedis("127.0.0.1", server.port());
    }

    private JsonNode stored(String field) {
        return JsonMapper.shared().readTree(redis.hget(KEY, field));
    }

    @Test
    void aReplicaOfVersionOneKeepsItsShareAndItsOverride() {
        Simulation fleet = new Simulation(redis, 0);
        redis.hset(KEY, VERSION_1);
        Simulation.Replica newcomer = fleet.add(30, 100);
        fleet.run(5000);

        assertThat(newcomer.share).isEqualTo(36 - 24);
        assertThat(stored("r:old-1").get("held").asInt()).isEqualTo(24);
        assertThat(stored("r:old-1").get("target").asInt()).isEqualTo(18);
    }

    @Test
    void whatALaterReleaseAddsIsKept() {
        Simulation fleet = new Simulation(redis, 0);
        VERSION_1.forEach((field, json) -> redis.hset(KEY, field, json.replaceFirst("\\{", "{\"later\":7,")));
        redis.hset(KEY, "later", "no JSON");
        fleet.add(30, 100);
        fleet.run(5000);

        assertThat(stored("fleet").get("later").asInt()).isEqualTo(7);
        assertThat(stored("r:old-1").get("later").asInt()).isEqualTo(7);
        assertThat(redis.hget(KEY, "later")).isEqualTo("no JSON");
    }

    @Test
    void everyFieldOfVersionOneIsWrittenAndDocumented() throws Exception {
        Simulation fleet = new Simulation(redis, 0);
        Simulation.Replica replica = fleet.add(30, 100);
        fleet.run(1000);
        replica.totals.override("stock", 5, Duration.ofMinutes(1));
        fleet.run(3000);

        List<String> written = new ArrayList<>(stored("fleet").propertyNames());
        written.addAll(records(redis).getFirst().propertyNames());
        VERSION_1.values().forEach(json ->
                assertThat(written).containsAll(JsonMapper.shared().readTree(json).propertyNames()));
        assertThat(Files.readString(Path.of("../docs/fleet.md")))
                .contains(written.stream().map(name -> "`" + name + "`").toList());
    }

    @Test
    void namesAreEscapedAndALimitsSpellingDoesNotCount() {
        assertThat(KEY).isEqualTo("coppice:v1:{shop}:stock");
        assertThat(SharesScript.key("a}:b {é", "Price-Service"))
                .isEqualTo("coppice:v1:{a%7D%3Ab+%7B%C3%A9}:priceservice");
    }
}
