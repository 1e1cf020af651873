package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.freePort;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import dev.coppice.snapshot.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.core.StringRedisTemplate;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** Each way to run Redis, with one replica on each client. */
@Tag("slow")
class RedisSetupsTest {
    private static final String QUICK_SYNC = "repl-diskless-sync-delay 0\n";

    private final List<AutoCloseable> started = new ArrayList<>();
    private final List<App> apps = new ArrayList<>();

    @AfterEach
    void stopAll() throws Exception {
        apps.forEach(App::close);
        for (AutoCloseable each : started.reversed()) {
            each.close();
        }
    }

    private Server server(String program, int port, String configuration) throws Exception {
        Server server = Server.redis(program, port, configuration);
        started.add(server);
        return server;
    }

    private Server redis(String configuration) throws Exception {
        return server("redis-server", freePort(), configuration);
    }

    private Jedis client(Server server) {
        Jedis client = new Jedis("127.0.0.1", server.port());
        started.add(client);
        return client;
    }

    private App start(String client, String... settings) {
        apps.add(Apps.start(Apps.NoBeans.class, Stream.concat(
                Stream.of("spring.main.web-application-type=none", "coppice.limits.other.fleet-permits=4"),
                Stream.concat(Stream.of("client-type=" + client), Stream.of(settings))
                        .map("spring.data.redis."::concat))));
        return apps.getLast();
    }

    private void startBoth(String... settings) {
        start("lettuce", settings);
        start("jedis", settings);
        eachHas(15);
    }

    private void eachHas(int permits) {
        eventually(() -> apps.stream().allMatch(app -> Apps.stock(app).permits() == permits));
    }

    /** Only a fleet that talks to Redis can change its shares. */
    private void sharesStillMove() {
        Apps.stock(apps.getFirst()).resize(4);
        eventually(() -> Apps.stock(apps.getLast()).permits() == 26);
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis-server", "valkey-server"})
    void oneServerWithAPasswordAndADatabase(String program) throws Exception {
        String secret = "user default off\nuser shop on >secret ~* +@all -@dangerous";
        Server server = server(program, freePort(), secret);
        startBoth("host=127.0.0.1", "port=" + server.port(), "username=shop", "password=secret", "database=3");
        for (App app : apps) {
            StringRedisTemplate own = app.bean(StringRedisTemplate.class);
            assertThat(own.getExpire(Simulation.KEY)).isBetween(1L, 10L);
            // It fills the pool with connections that the restart will break.
            IntStream.range(0, 8).parallel().forEach(_ -> own.opsForList().leftPop("none", Duration.ofMillis(200)));
        }

        server.close();
        apps.forEach(app -> app.finding(Finding.Type.FLEET_UNREACHABLE));
        Jedis restarted = client(server(program, server.port(), secret));
        restarted.auth("shop", "secret");
        restarted.select(3);
        Awaitility.await().atMost(Duration.ofSeconds(2)).until(() -> restarted.hlen(Simulation.KEY) == 3);
        sharesStillMove();
    }

    @Test
    void aWrongPasswordIsAFindingThatDoesNotShowIt() throws Exception {
        Server server = redis("requirepass right");
        for (String client : List.of("lettuce", "jedis")) {
            App app = start(client, "host=127.0.0.1", "port=" + server.port(), "password=hunter2");

            assertThat(app.finding(Finding.Type.FLEET_UNREACHABLE).evidence())
                    .contains("WRONGPASS").doesNotContain("hunter2");
        }
        eachHas(1);
    }

    @Test
    void aFixedListOfMasterAndReplica() throws Exception {
        Server master = redis(QUICK_SYNC);
        Server follower = redis("replicaof 127.0.0.1 " + master.port());
        String nodes = "masterreplica.nodes=127.0.0.1:" + follower.port() + ",127.0.0.1:" + master.port();
        start("lettuce", nodes);
        start("lettuce", nodes);

        eachHas(15);
    }

    @Test
    void sentinelFailsOver() throws Exception {
        Server master = redis(QUICK_SYNC);
        Jedis follower = client(redis("replicaof 127.0.0.1 " + master.port()));
        eventually(() -> follower.info("replication").contains("master_link_status:up"));
        Server sentinel = redis("sentinel monitor main 127.0.0.1 " + master.port() + " 1\n"
                + "sentinel down-after-milliseconds main 1000");
        startBoth("sentinel.master=main", "sentinel.nodes=127.0.0.1:" + sentinel.port());

        master.close();
        sharesStillMove();
    }

    @Test
    void aClusterFailsOver() throws Exception {
        List<Server> nodes = new ArrayList<>();
        List<Jedis> clients = new ArrayList<>();
        int firstBus = freePort();
        for (int node = 0; node < 4; node++) {
            nodes.add(redis(QUICK_SYNC + "cluster-enabled yes\ncluster-node-timeout 2000\n"
                    + "cluster-replica-validity-factor 0\ncluster-port " + (node == 0 ? firstBus : freePort())));
            clients.add(client(nodes.getLast()));
            clients.getLast().clusterSetConfigEpoch(node + 1);
            clients.getLast().sendCommand(Protocol.Command.CLUSTER, "MEET", "127.0.0.1", "" + nodes.getFirst().port(),
                    "" + firstBus);
        }
        int slot = (int) clients.getFirst().clusterKeySlot(Simulation.KEY);
        clients.get(0).clusterAddSlots(slot);
        clients.get(1).clusterAddSlotsRange(0, slot - 1);
        clients.get(2).clusterAddSlotsRange(slot + 1, 16_383);
        eventually(() -> clients.stream().allMatch(client -> client.clusterInfo().contains("cluster_state:ok")));
        clients.get(3).clusterReplicate(clients.get(0).clusterMyId());
        eventually(() -> clients.get(3).info("replication").contains("master_link_status:up")
                && clients.stream().allMatch(client -> client.clusterNodes().contains("slave")));
        startBoth("cluster.nodes=127.0.0.1:" + nodes.get(1).port());

        nodes.getFirst().close();
        sharesStillMove();
    }
}
