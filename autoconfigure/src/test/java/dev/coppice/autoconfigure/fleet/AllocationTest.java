package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.fleet.Simulation.CALL;
import static dev.coppice.autoconfigure.fleet.Simulation.KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.Server;
import dev.coppice.autoconfigure.fleet.Simulation.Replica;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** The promises on a simulated clock, where their times are exact. */
@ParameterizedClass(name = "seed {0}")
@MethodSource("seeds")
class AllocationTest {
    private static final int SOON = 3000 + CALL;
    private static final int MANY = 100;

    private static Server server;
    private static Jedis redis;

    @Parameter
    private int seed;
    private Simulation fleet;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 10));
    }

    @BeforeAll
    static void startRedis() throws Exception {
        server = Server.redis();
        redis = new Jedis("127.0.0.1", server.port());
    }

    @AfterAll
    static void stopRedis() throws Exception {
        if (server != null) {
            redis.close();
            server.close();
        }
    }

    @BeforeEach
    void newFleet() {
        fleet = new Simulation(redis, seed);
    }

    private List<Replica> settled(int total, int... callers) {
        List<Replica> added = IntStream.of(callers).mapToObj(each -> fleet.add(total, each)).toList();
        fleet.run(12_000 + fleet.random.nextInt(1000));
        return added;
    }

    private List<Integer> shares() {
        return fleet.replicas.stream().map(replica -> replica.share).toList();
    }

    private void load(int... callers) {
        IntStream.range(0, callers.length).forEach(index -> fleet.replicas.get(index).load(callers[index]));
    }

    @Test
    void aFleetThatStartsHasItsPermitsSoon() {
        List.of(1, 2, 3).forEach(_ -> fleet.add(30, MANY));
        fleet.run(1000 + SOON);

        assertThat(shares()).containsExactly(10, 10, 10);
        assertThat(fleet.mostAllowed()).isEqualTo(30);
    }

    @Test
    void sharesAreMaxMinFair() {
        settled(30, 4, MANY, 2 * MANY);

        assertThat(shares()).containsExactly(4, 13, 13);
    }

    @Test
    void whatACeilingLeavesGoesToTheOthers() {
        settled(30, MANY, MANY, 0).getFirst().ceiling = 5;
        fleet.run(SOON);

        assertThat(shares()).containsExactly(5, 24, 1);
    }

    @Test
    void sparePermitsAreSpreadAndFollowWhereTheLoadLatelyWas() {
        settled(30, 0, 0, 0);
        assertThat(shares()).containsExactly(10, 10, 10);

        load(12, 0, 0);
        fleet.run(SOON);
        load(0, 0, 0);
        fleet.run(SOON);
        assertThat(shares().getFirst()).isGreaterThan(12);

        fleet.run(30_000);
        assertThat(shares()).containsExactly(10, 10, 10);
    }

    @Test
    void loadThatMovesIsFollowed() {
        settled(30, MANY, MANY, MANY);
        for (int[] callers : new int[][] {{MANY, 0, 0}, {0, MANY, 0}, {0, 0, 29}, {MANY, 3, 0}, {11, 11, 11}}) {
            load(callers);
            fleet.run(SOON);
            assertThat(fleet.run(1000 + fleet.random.nextInt(3000))).isGreaterThanOrEqualTo(27);
            assertThat(shares()).allMatch(share -> share > 0);
        }
        assertThat(fleet.mostAllowed()).isEqualTo(30);
    }

    @Test
    void idleReplicasKeepLessThanATenth() {
        settled(12, MANY, 0, 0, 0);

        assertThat(shares()).containsExactlyInAnyOrder(11, 1, 0, 0);
    }

    @Test
    void aShareMovesWhenAReplicaJoinsAndWhenItStops() {
        settled(30, MANY, MANY);
        Replica third = fleet.add(30, MANY);
        fleet.run(1000 + SOON);
        assertThat(shares()).containsExactly(10, 10, 10);

        third.stop();
        fleet.run(SOON);
        assertThat(shares()).containsExactly(15, 15);
        assertThat(fleet.mostAllowed()).isEqualTo(30);
    }

    @Test
    void aKilledReplicasShareComesBackAfterItsLease() {
        settled(30, MANY, MANY, MANY).getLast().kill();
        fleet.run(8000);
        assertThat(shares()).containsExactly(10, 10);

        fleet.run(7000);
        assertThat(shares()).containsExactly(15, 15);
    }

    @Test
    void theSuccessorOfAKilledOnlyReplicaWaitsForNoMoreThanItsLease() {
        settled(30, MANY).getFirst().kill();
        fleet.run(7000);
        fleet.add(30, MANY);
        fleet.run(1500);
        assertThat(shares()).containsExactly(0);

        fleet.run(6500);
        assertThat(shares()).containsExactly(30);
    }

    @Test
    void withoutRedisSharesStayAndANewcomerGetsOne() {
        settled(30, MANY, 4, 0);
        fleet.down = true;
        fleet.add(30, MANY);
        assertThat(fleet.run(60_000)).isEqualTo(29);
        assertThat(shares()).containsExactly(25, 4, 1, 1);

        fleet.down = false;
        fleet.run(SOON);
        assertThat(fleet.mostAllowed()).isEqualTo(31);
        assertThat(fleet.run(15_000)).isGreaterThanOrEqualTo(27);
        assertThat(fleet.mostAllowed()).isEqualTo(30);
    }

    @Test
    void anEmptyRedisLeavesRoomForAReplicaThatIsCutOff() {
        settled(30, MANY, MANY, MANY).getLast().cutOff = true;
        redis.del(KEY);
        fleet.add(30, MANY);
        fleet.run(9000);

        assertThat(fleet.mostAllowed()).isEqualTo(30);
        assertThat(shares()).containsExactlyInAnyOrder(7, 7, 6, 10);
    }

    @Test
    void aNewcomerThatIsFirstAtAnEmptyRedisTakesNothingOfTheOthers() {
        List<Replica> others = settled(30, MANY, MANY);
        others.forEach(replica -> replica.cutOff = true);
        redis.del(KEY);
        fleet.add(30, MANY);
        fleet.run(900);
        others.forEach(replica -> replica.cutOff = false);
        fleet.run(1100 + SOON);

        assertThat(shares()).containsExactly(10, 10, 10);
        assertThat(fleet.mostAllowed()).isEqualTo(30);
    }

    @Test
    void staleDataGrantsNothingTwiceWhateverTheNewClockSays() {
        settled(30, 0, 0, 0);
        for (int skew : new int[] {0, -4000, -3_600_000, 3_600_000}) {
            load(MANY, 0, 0);
            fleet.run(12_000);
            Map<String, String> stale = redis.hgetAll(KEY);
            load(0, MANY, 0);
            fleet.run(4000);
            redis.del(KEY);
            redis.hset(KEY, stale);
            fleet.clockOffset += skew;
            load(MANY, MANY, MANY);
            fleet.run(2000 + SOON);

            assertThat(fleet.mostAllowed()).as("skew %d", skew).isEqualTo(30);
            assertThat(fleet.running()).as("skew %d", skew).isGreaterThanOrEqualTo(27);
        }
    }

    @Test
    void aReplicaThatIsCutOffExceedsByItsShareUntilItReturns() {
        Replica lost = settled(30, MANY, MANY, MANY).getLast();
        lost.cutOff = true;
        fleet.run(20_000);
        lost.cutOff = false;
        fleet.run(SOON);

        assertThat(fleet.mostAllowed()).isEqualTo(40);
        assertThat(shares()).containsExactly(10, 10, 10);
    }

    @Test
    void theLowerTotalAppliesUntilItsLastReplicaHasGone() {
        settled(30, MANY, MANY);
        Replica lower = fleet.add(12, MANY);
        fleet.run(1000 + SOON);
        assertThat(shares()).containsExactly(4, 4, 4);

        lower.stop();
        fleet.run(SOON);
        assertThat(shares()).containsExactly(15, 15);
    }

    @Test
    void withFewerPermitsThanReplicasEachGetsItsTurns() {
        settled(2, MANY, MANY, MANY, MANY, MANY);
        for (int round = 0; round < 5; round++) {
            Set<Replica> served = new HashSet<>();
            for (int glance = 0; glance < 100; glance++) {
                fleet.run(100);
                fleet.replicas.stream().filter(replica -> replica.inUse() > 0).forEach(served::add);
            }
            assertThat(served).hasSize(5);
        }
        assertThat(fleet.mostAllowed()).isEqualTo(2);
    }

    @Test
    void aReplicaCallsOnceASecondAndNeverHalfAsOftenAgain() {
        settled(30, MANY, 5, 0);
        long before = fleet.calls;
        fleet.run(60_000);
        assertThat(fleet.calls - before).isBetween(3 * 58L, 3 * 62L);

        before = fleet.calls;
        for (int change = 0; change < 600; change++) {
            fleet.replicas.forEach(replica -> replica.load(fleet.random.nextInt(8) == 0 ? MANY : 0));
            fleet.run(100);
        }
        assertThat(fleet.calls - before).isLessThanOrEqualTo(3 * (90 + 8));
        assertThat(fleet.mostAllowed()).isEqualTo(30);
    }

    @Test
    void callsThatAreLostOrOvertakenGrantNothingTwice() {
        settled(50, MANY, MANY, MANY, MANY); // Each keeps a permit, and so takes none when a few calls in a row fail.
        fleet.loss = 0.08;
        for (int change = 0; change < 200; change++) {
            fleet.replicas.get(fleet.random.nextInt(4)).load(fleet.random.nextInt(2) * MANY);
            fleet.run(fleet.random.nextInt(1000));
        }

        assertThat(fleet.mostAllowed()).isEqualTo(50);
    }

    @Test
    void anOverrideOutlivesItsReplicaAndRedisButNotAllWhoSawIt() {
        List<Replica> first = settled(30, MANY, MANY);
        first.getFirst().totals.override("stock", 40, null);
        fleet.run(SOON);
        assertThat(shares()).containsExactly(20, 20);

        first.getFirst().stop();
        fleet.add(30, MANY);
        fleet.run(1000 + SOON);
        redis.del(KEY);
        fleet.run(20_000);
        assertThat(shares()).containsExactly(20, 20);

        first.getLast().stop();
        fleet.run(15_000);
        assertThat(shares()).containsExactly(30);
    }

    @Test
    void aRevertDuringAnOutageWinsWhoeverReconnectsFirst() {
        List<Replica> both = settled(30, MANY, MANY);
        fleet.down = true;
        both.getFirst().totals.override("stock", 10, null);
        fleet.run(5000);
        both.getLast().totals.revert("stock");
        fleet.down = false;
        both.getFirst().cutOff = true;
        fleet.run(2000);
        both.getFirst().cutOff = false;
        fleet.run(15_000);

        assertThat(shares()).containsExactly(15, 15);
    }

    @Test
    void aNewcomerThatLosesRedisBeforeItsFirstShareTakesOnePermit() {
        settled(30, MANY).getFirst().cutOff = true;
        Replica newcomer = fleet.add(30, MANY);
        fleet.run(1500);
        assertThat(newcomer.share).isZero();

        fleet.down = true;
        fleet.run(4000);
        assertThat(newcomer.share).isOne();
    }

    @Test
    void anIdleReplicaWithoutAShareTakesOnePermitInAnOutage() {
        settled(8, MANY, 0);
        assertThat(shares()).containsExactly(8, 0);
        fleet.down = true;
        fleet.run(1000);
        assertThat(shares()).as("after one lost call").containsExactly(8, 0);
        fleet.run(SOON);
        assertThat(shares()).containsExactly(8, 1);

        fleet.down = false;
        fleet.run(SOON);
        assertThat(shares().stream().mapToInt(share -> share).sum()).isEqualTo(8);
    }

    @Test
    void aKeyThatIsEvictedAgainAndAgainDoesNotShrinkTheTotal() {
        List<Replica> replicas = settled(8, MANY, MANY);
        for (int round = 0; round < 60; round++) {
            redis.del(Simulation.KEY);
            if (round > 5) {
                load(round % 6 < 3 ? MANY : 0, round % 6 < 3 ? 0 : MANY);
            }
            fleet.run(300 + fleet.random.nextInt(2000));
        }
        assertThat(shares()).containsExactly(4, 4);
        assertThat(fleet.mostAllowed()).isEqualTo(8);
        assertThat(replicas).allMatch(replica -> replica.member.with("stock", Lease::evictions) > 2);

        load(MANY, 0);
        fleet.run(10_000 + SOON);
        assertThat(shares()).containsExactly(8, 0);
        fleet.run(60_000);
        assertThat(replicas).allMatch(replica -> replica.member.with("stock", Lease::evictions) == 0);
    }

    @Test
    void anOverrideThatWaitedOutAFreezeLosesToALaterRevert() {
        Replica only = settled(30, MANY).getFirst();
        fleet.down = true;
        only.totals.override("stock", 10, null);
        only.delay = 30_000;
        fleet.run(10_000);
        only.totals.revert("stock");
        fleet.run(21_000);
        fleet.down = false;
        fleet.run(15_000);

        assertThat(shares()).containsExactly(30);
    }

    @Test
    void theLatestOverrideWinsAndExpiresByRedisClock() {
        List<Replica> both = settled(30, MANY, MANY);
        both.getFirst().totals.override("stock", 10, null);
        fleet.run(200);
        both.getLast().totals.override("stock", 20, Duration.ofSeconds(20));
        fleet.run(SOON);
        assertThat(shares()).containsExactly(10, 10);

        both.getLast().kill();
        fleet.run(15_000);
        assertThat(shares()).containsExactly(20);
        fleet.run(5000);
        assertThat(shares()).containsExactly(30);
    }
}
