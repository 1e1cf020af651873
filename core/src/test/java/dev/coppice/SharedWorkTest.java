package dev.coppice;

import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.test.ManualClock;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Work that others depend on finishes, whatever becomes of the task that started it. */
class SharedWorkTest extends Contract {

    private static final AtomicReference<Callable<String>> INITIALISER = new AtomicReference<>();
    private final CompletableFuture<Void> resumed = new CompletableFuture<>();
    private final Map<String, String> cache = new ConcurrentHashMap<>();

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("one", 1);
    }

    /** Waits in each way that a cancellation would end. */
    private String load() {
        try {
            release.get();
            resumed.complete(null);
        } catch (InterruptedException | ExecutionException cut) {
            throw new IllegalStateException(cut);
        }
        Tasks.sleep(ofSeconds(1));
        return Tasks.<String, RuntimeException>onCancel(started::countDown, () -> runtime.limit("one")
                .call(() -> runtime.scope("parts", scope -> scope.spawn("part", () -> "loaded").join())));
    }

    /** A thread that has been woken outside Coppice looks at rest until it runs. */
    private void finishLoading(ManualClock clock) {
        release.complete(null);
        assertThat(resumed).succeedsWithin(ofSeconds(30));
        clock.advance(ofSeconds(2));
    }

    @Test
    void aLoaderFinishesAndItsCallerStopsAfterwards(ManualClock clock) {
        Task<Object> task = runtime.root("t").timeout(ofSeconds(1)).spawn(() -> {
            cache.computeIfAbsent("key", _ -> load());
            return waitForever();
        });
        clock.advance(ofSeconds(2));
        finishLoading(clock);
        assertThatThrownBy(task::join).isInstanceOf(DeadlineExceededException.class);
        assertThat(cache).containsEntry("key", "loaded");
        assertThat(started.getCount()).as("no hook has run").isOne();
    }

    @Test
    void soDoTheTasksThatItHasSpawnedButItsOwnTimeoutStillCuts(ManualClock clock) {
        Task<String> task = runtime.root("t").timeout(ofSeconds(1)).spawn(() -> cache.computeIfAbsent("key", _ ->
                runtime.scope("parts", scope -> {
                    Task<Object> slow = scope.task("slow").timeout(ofSeconds(3)).optional().spawn(() -> waitForever());
                    Task<String> part = scope.spawn("part", this::load);
                    return slow.joinOr("without") + " " + part.join();
                })));
        clock.advance(ofSeconds(4));
        finishLoading(clock);
        task.joinOr(null);
        assertThat(cache).containsEntry("key", "without loaded");
    }

    @Test
    void soDoesOneThatCleanupStartsWithTheFlagPutBack(ManualClock clock) {
        release.complete(null);
        Task<Object> task = runtime.root("t").timeout(ofSeconds(1)).spawn(() -> {
            catchThrowable(Support::waitForever);
            Thread.currentThread().interrupt();
            return cache.computeIfAbsent("key", _ -> load());
        });
        clock.advance(ofSeconds(3));
        task.joinOr(null);
        assertThat(cache).containsEntry("key", "loaded");
    }

    @Test
    void aScopeInsideALoaderIsCutByItsOwnTimeout() {
        assertThatThrownBy(() -> cache.computeIfAbsent("key", _ -> runtime.scope("own", ofMillis(1), _ -> {
            Tasks.sleep(HOUR);
            return "loaded";
        }))).isInstanceOf(DeadlineExceededException.class);
    }

    @Test
    void theOverrunEndsIt(ManualClock clock) {
        Task<String> task = runtime.root("t").timeout(ofSeconds(1)).spawn(() -> cache.computeIfAbsent("key", _ ->
                runtime.scope("parts", scope -> scope.spawn("part", this::load).join())));
        clock.advance(ofSeconds(30));
        assertThat(task.isDone()).isFalse();
        clock.advance(ofSeconds(1));
        assertThatThrownBy(task::join).isInstanceOf(DeadlineExceededException.class);
    }

    @Test
    void aSiblingsFailureLeavesAClassUsable(ManualClock clock) throws Exception {
        Callable<String> firstUse = type == SchedulerType.JDK ? () -> OnJdk.VALUE : () -> OnCoppice.VALUE;
        INITIALISER.set(this::load);
        Task<Void> root = runtime.spawnRoot("t", () -> runtime.runScope("page", scope -> {
            scope.spawnBlocking("first use", firstUse);
            Tasks.sleep(ofSeconds(1));
            throw boom;
        }));
        clock.advance(ofSeconds(1));
        finishLoading(clock);
        assertThatThrownBy(root::join).isSameAs(boom);
        assertThat(firstUse.call()).isEqualTo("loaded");
    }

    private static String initialise() {
        try {
            return INITIALISER.get().call();
        } catch (Exception cut) {
            throw new IllegalStateException(cut);
        }
    }

    private static final class OnJdk {
        static final String VALUE = initialise();
    }

    private static final class OnCoppice {
        static final String VALUE = initialise();
    }
}
