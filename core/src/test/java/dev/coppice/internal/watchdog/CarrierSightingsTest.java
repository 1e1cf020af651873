package dev.coppice.internal.watchdog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.scheduler.Heartbeats;
import dev.coppice.internal.scheduler.MountedThread;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CarrierSightingsTest {
    private static final int LOOKS_PER_REST = 20;
    private static final long HOG = -1;

    private final Thread carrier = Thread.currentThread();
    private final Set<Thread> one = Set.of(carrier);
    private long now;
    private long steals;
    private int asked;
    private LongSupplier mounted = () -> now;
    private final Heartbeats heartbeats = new Heartbeats();
    private final CarrierSightings sightings = new CarrierSightings(_ -> {
        asked++;
        return Map.of(carrier, new MountedThread(mounted.getAsLong(), ""));
    }, heartbeats);

    private Map<Thread, Long> look(int times, Set<Thread> busy, Set<Thread> stalled, int stealsEach) {
        Map<Thread, Long> seen = Map.of();
        for (int i = 0; i < times; i++) {
            now += CarrierSightings.REST / LOOKS_PER_REST;
            steals += stealsEach;
            seen = sightings.look(now, busy, stalled, steals);
        }
        return seen;
    }

    @Test
    void aCarrierThatParksBetweenLooksIsNeverAskedAbout() {
        for (int i = 0; i < 100; i++) {
            look(1, i % 2 == 0 ? one : Set.of(), Set.of(), 1);
        }
        assertThat(asked).isZero();
    }

    @Test
    void aBusySchedulerWithoutHeartbeatsIsAskedTwiceInEachRest() {
        look(10 * (LOOKS_PER_REST + 2), one, Set.of(), 1);
        assertThat(asked).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCarrierIsAskedAboutUnlessItKeepsSwitchingThreads(boolean switches) {
        for (int i = 0; i < 2 * LOOKS_PER_REST; i++) {
            heartbeats.hear(carrier.getName(), 1);
            heartbeats.hear(carrier.getName(), switches ? 2 : 1);
            look(1, one, Set.of(), 1);
        }
        assertThat(asked == 0).isEqualTo(switches);
    }

    @Test
    void aRestEndsWhenNoWorkIsTaken() {
        assertThat(look(5, one, Set.of(), 1)).isEmpty();
        mounted = () -> HOG;
        assertThat(look(1, one, Set.of(), 0)).containsEntry(carrier, HOG);
    }

    @Test
    void aLongRunIsFollowedUntilItIsAStallAndThenKeptUntilItsCarrierParks() {
        mounted = () -> HOG;
        assertThat(look(12, one, Set.of(), 1)).containsEntry(carrier, HOG);
        assertThat(asked).isEqualTo(10);
        assertThat(look(LOOKS_PER_REST, one, one, 1)).containsEntry(carrier, HOG);
        assertThat(asked).isEqualTo(11);
        assertThat(look(1, Set.of(), one, 1)).isEmpty();
    }

    @Test
    void aKnownStallInAnIdleApplicationIsNotAskedAboutAtEveryLook() {
        mounted = () -> HOG;
        look(6, one, Set.of(), 0);
        asked = 0;
        assertThat(look(LOOKS_PER_REST, one, one, 0)).containsEntry(carrier, HOG);
        assertThat(asked).isOne();
    }

    /** Without the stop, the JVM reads a stack that is changing, and now and then crashes. */
    @Test
    void theJvmIsStoppedWhileItIsAsked(@TempDir Path directory) throws Exception {
        assertThat(Safepoints.takenBy(() -> MountedThread.on(one), directory)).isOne();
    }
}
