package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.Server;
import dev.coppice.autoconfigure.fleet.Shops.Replica;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** The guarantees of docs/fleet.md, with separate processes, by what the downstream counts. No call may fail. */
@Tag("slow")
class PromisesTest {
    private static final int MANY = 40;
    private static final Duration SOON = ofSeconds(3);
    private static final Duration RECONNECTED = ofSeconds(2);

    @TempDir
    private Path folder;

    private static void within(Duration time, Callable<Boolean> condition) {
        Awaitility.await().pollInSameThread().pollDelay(Duration.ZERO).pollInterval(ofMillis(5))
                .atMost(time.plus(Downstream.CALL)).until(condition);
    }

    private static Callable<Boolean> eachRuns(int calls, Replica... replicas) {
        return eachRuns(calls, List.of(replicas));
    }

    private static Callable<Boolean> eachRuns(int calls, List<Replica> replicas) {
        return () -> replicas.stream().allMatch(replica -> replica.running() == calls);
    }

    private static List<Replica> busy(Shops shops, int count) throws IOException {
        List<Replica> replicas = shops.add(count, 30);
        for (Replica replica : replicas) {
            replica.load(MANY);
        }
        eventually(eachRuns(30 / count, replicas));
        return replicas;
    }

    /** Watches a replica keep that many permits in use, for that many calls one after the other. */
    private static void keepsUsing(Replica replica, int permits, Duration time) {
        long rounds = time.dividedBy(Downstream.CALL);
        long before = replica.served();
        within(time.plus(time.dividedBy(9)), () -> replica.served() - before >= rounds * permits);
    }

    @Test
    void thePermitsFollowTheLoadWithOneCommandASecond() throws Exception {
        try (Shops shops = new Shops(folder); Jedis redis = shops.client()) {
            List<Replica> three = shops.add(3, 30);
            for (Replica replica : three) {
                replica.load(MANY);
            }
            within(SOON, eachRuns(10, three));
            for (Replica chosen : three) {
                for (Replica replica : three) {
                    replica.load(replica == chosen ? MANY : 0);
                }
                within(SOON, () -> chosen.running() >= 27);
            }

            redis.configResetStat();
            long start = System.nanoTime();
            keepsUsing(three.getLast(), 27, ofSeconds(8));
            double seconds = (System.nanoTime() - start) / 1e9;
            long calls = Pattern.compile("cmdstat_eval\\w*:calls=(\\d+)").matcher(redis.info("commandstats")).results()
                    .mapToLong(match -> Long.parseLong(match.group(1))).sum();
            assertThat(calls / seconds / 3).isBetween(0.75, 1.25);
            assertThat(shops.downstream.most()).isEqualTo(30);
        }
    }

    @Test
    void aShareMovesWhenAReplicaJoinsStopsOrIsKilled() throws Exception {
        try (Shops shops = new Shops(folder)) {
            List<Replica> two = busy(shops, 2);
            Replica third = shops.add(1, 30).getFirst();
            third.load(MANY);
            within(SOON, eachRuns(10, shops.all));

            Shops.signal("TERM", third.process());
            within(SOON, eachRuns(15, two));

            two.getLast().kill();
            within(ofSeconds(15), eachRuns(30, two.getFirst()));
            assertThat(shops.downstream.most()).isEqualTo(30);
        }
    }

    /** The two share their minute. */
    @Test
    @Timeout(180)
    void callsGoOnForAMinuteWhileRedisIsDownOrFrozen() throws Exception {
        try (Shops down = new Shops(folder); Shops frozen = new Shops(folder);
                ExecutorService both = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Shops> fleets = List.of(down, frozen);
            busy(down, 2);
            busy(frozen, 2);
            down.redis.close();
            Shops.signal("STOP", frozen.redis.process());
            for (Shops shops : fleets) {
                shops.add(1, 30).getFirst().load(5);
            }

            List<Future<?>> watched = fleets.stream().flatMap(shops -> shops.all.stream()).<Future<?>>map(replica ->
                    both.submit(() -> keepsUsing(replica, replica.number() < 2 ? 15 : 1, ofSeconds(60)))).toList();
            for (Future<?> each : watched) {
                each.get();
            }
            for (Shops shops : fleets) {
                assertThat(shops.all.getFirst().findings()).contains("FLEET_UNREACHABLE", "15 of 'stock'");
                assertThat(shops.all.getLast().findings()).contains("FLEET_UNREACHABLE", "1 of 'stock'");
            }

            down.restartRedis();
            within(RECONNECTED, () -> down.known() == 3);
            Shops.signal("CONT", frozen.redis.process());
            within(RECONNECTED, () -> frozen.known() == 3);
            for (Shops shops : fleets) {
                within(SOON, eachRuns(5, shops.all.getLast()));
                assertThat(shops.downstream.most()).isEqualTo(31);
                assertThat(shops.all.getFirst().findings()).doesNotContain("FLEET_UNREACHABLE");
            }
        }
    }

    @Test
    void aRedisThatIsEmptyOrStaleGrantsNothingTwice() throws Exception {
        try (Shops shops = new Shops(folder); Server follower = Server.redis();
                Jedis stale = new Jedis("127.0.0.1", follower.port())) {
            List<Replica> three = busy(shops, 3);
            shops.redis.close();
            shops.restartRedis();
            within(RECONNECTED, () -> shops.known() == 3);

            try (Jedis master = shops.client()) {
                master.configSet("repl-diskless-sync-delay", "0");
            }
            stale.replicaof("127.0.0.1", shops.redis.port());
            eventually(() -> stale.hlen(Simulation.KEY) == 4);
            stale.replicaofNoOne();
            three.get(0).load(0);
            three.get(1).load(0);
            within(SOON, () -> three.getLast().running() >= 27);

            long failedOver = Long.parseLong(stale.time().getFirst());
            for (Replica replica : three) {
                replica.network().failOverTo(follower.port());
                replica.load(MANY);
            }
            within(RECONNECTED, () -> StoredFormatTest.records(stale).stream()
                    .filter(stored -> stored.get("heard").asLong() >= 1000 * failedOver).count() == 3);
            within(SOON, eachRuns(10, three));
            assertThat(shops.downstream.most()).isEqualTo(30);
        }
    }

    @Test
    void aReplicaThatIsPausedOrCutOffExceedsByItsShareUntilItReturns() throws Exception {
        try (Shops shops = new Shops(folder)) {
            List<Replica> three = busy(shops, 3);
            Replica lost = three.getLast();
            Shops.signal("STOP", lost.process());
            within(ofSeconds(15), eachRuns(15, three.subList(0, 2)));
            Shops.signal("CONT", lost.process());
            within(SOON, eachRuns(10, three));
            assertThat(shops.downstream.most()).isBetween(30, 40);

            lost.network().cut(true);
            within(ofSeconds(15), eachRuns(15, three.subList(0, 2)));
            keepsUsing(lost, 10, ofSeconds(2));
            lost.network().cut(false);
            within(SOON, eachRuns(10, three));
            assertThat(shops.downstream.most()).isEqualTo(40);
        }
    }

    @Test
    void theLowerTotalAppliesWhateverTheReplicasClocksSay() throws Exception {
        try (Shops shops = new Shops(folder)) {
            Replica early = shops.addWithClockOffBy("-2h", 30);
            early.load(MANY);
            within(SOON, eachRuns(30, early));
            Replica late = shops.addWithClockOffBy("+2h", 12);
            late.load(MANY);
            within(SOON, eachRuns(6, early, late));
            assertThat(shops.downstream.most()).isEqualTo(30);

            keepsUsing(early, 6, ofSeconds(4));
            assertThat(shops.downstream.most()).isEqualTo(12);
            assertThat(Long.parseLong(late.said("ready").getFirst().replace("> ready at ", "")))
                    .isGreaterThan(System.currentTimeMillis() + 3_600_000);
        }
    }

    @Test
    void withFewerPermitsThanReplicasEachGetsATurn() throws Exception {
        try (Shops shops = new Shops(folder)) {
            for (Replica replica : shops.add(3, 1)) {
                replica.load(2);
            }
            for (int round = 0; round < 2; round++) {
                List<Long> before = shops.all.stream().map(Replica::served).toList();
                eventually(() -> shops.all.stream().allMatch(each -> each.served() > before.get(each.number())));
            }
            assertThat(shops.downstream.most()).isOne();
        }
    }
}
