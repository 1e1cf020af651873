package dev.coppice;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.RootCounts;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.test.ManualClock;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What is reported when a root ends, or is refused. */
class RootEndTest extends Contract {
    @Override
    protected void configure(EngineBuilder builder) {
        builder.blockingPool(1, 1, WhenFull.REFUSE).limit("one", 1, 1, ofSeconds(1));
    }

    @Test
    void theCountsOfAKindAreTheSumsOfItsProfiles(ManualClock clock) {
        runtime.rootScope("message", "a").run(_ -> clock.advance(ofSeconds(1)));
        catchThrowable(() -> runtime.rootScope("message", "b").run(_ -> {
            clock.advance(ofSeconds(2));
            throw boom;
        }));
        RuntimeSnapshot seen = runtime.rootScope("message", "c").call(_ -> runtime.snapshot());
        assertThat(seen.roots()).containsOnly(Map.entry("message", new RootCounts(1, 1, 1, 0, 0, ofSeconds(3))));
        assertThat(seen.profiles()).map(RootProfile::name).containsOnly("a", "b");
    }

    @Test
    void anExceptionThatCannotBeReadStrandsNoJoiner() {
        RuntimeException unreadable = new RuntimeException() {
            @Override
            public synchronized Throwable getCause() {
                throw boom;
            }
        };
        Task<Object> task = runtime.spawnRoot("task", () -> {
            throw unreadable;
        });
        assertThat(catchThrowable(task::join) == unreadable).isTrue();
    }

    @Test
    void aJobThatEndsInTheQueueIsNoSlowTree(ManualClock clock) {
        Task<Boolean> running = runtime.root("running").spawnBlocking(this::startAndHold);
        Task<Integer> queued = runtime.root("queued").spawnBlocking(() -> 1);
        clock.advance(ofSeconds(5));
        queued.cancel();
        release.complete(null);
        running.join();
        assertThat(runtime.extensions().diagnostics().dumpTasks("", 1).slow()).map(TaskDump.Slow::name)
                .containsExactly("running");
    }

    @Test
    void eachRefusalHasItsReason(ManualClock clock) {
        Limit one = runtime.limit("one");
        assertThat(reasonOf(() -> one.run(() -> one.run(() -> {}))))
                .isEqualTo(OverloadedException.Reason.WOULD_DEADLOCK);
        Task<Boolean> holder = runtime.spawnRoot("holder", () -> one.call(this::startAndHold));
        clock.awaitIdle();
        Task<Integer> waiter = runtime.spawnRoot("waiter", () -> one.call(() -> 1));
        clock.awaitIdle();
        assertThat(reasonOf(() -> one.run(() -> {}))).isEqualTo(OverloadedException.Reason.FULL);
        clock.advance(ofSeconds(1));
        assertThat(reasonOf(waiter::join)).isEqualTo(OverloadedException.Reason.TIMEOUT);
        release.complete(null);
        holder.join();
        runtime.close();
        assertThat(reasonOf(() -> runtime.runScope("late", _ -> {}))).isEqualTo(OverloadedException.Reason.SHUTDOWN);
    }

    private static OverloadedException.Reason reasonOf(Runnable call) {
        return ((OverloadedException) catchThrowable(call::run)).reason();
    }
}
