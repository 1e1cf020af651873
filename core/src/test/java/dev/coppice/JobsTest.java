package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.eventuallyCollected;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.tree.Node;
import dev.coppice.spi.AsyncRoot;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Permit;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Which of an executor's jobs a cancellation reaches. */
class JobsTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.computePool(1, 10, WhenFull.REFUSE).limit("stock", 1);
    }

    private static boolean sleep() {
        Tasks.sleep(HOUR);
        return true;
    }

    @Test
    void aJobThatWasStillQueuedCompletesItsFuture() {
        ExecutorService pool = runtime.newComputeExecutor();
        pool.execute(this::startAndHold);
        CompletableFuture<Thread> joiner = new CompletableFuture<>();
        Task<Boolean> request = runtime.spawnRoot("request", () -> {
            CompletableFuture<Boolean> job = supplyAsync(JobsTest::sleep, pool);
            joiner.complete(Thread.currentThread());
            return job.join();
        });
        eventually(() -> LockSupport.getBlocker(joiner.join()) instanceof Future<?>);
        request.cancel();
        release.complete(null);

        assertThatThrownBy(request::join).isInstanceOf(TaskAbortedException.class);
    }

    @Test
    void aFeederThatWasStillQueuedWhenItsReaderLeftIsCancelled() {
        ExecutorService pool = runtime.newComputeExecutor();
        pool.execute(this::startAndHold);
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        Runnable feeder = () -> cancelled.complete(Tasks.isCancelled());
        RootScope request = runtime.rootScope(RootScope.REQUEST, "GET /");
        AsyncRoot stream = request.call(_ -> {
            pool.execute(feeder);
            AsyncRoot async = request.startAsync(() -> {});
            async.expectIdleTimes(feeder::equals);
            return async;
        });
        stream.abandon();
        stream.end();
        release.complete(null);

        assertThat(cancelled.join()).isTrue();
    }

    @Test
    void aScopesTimeoutLeavesAJobThatWasStartedOutsideIt() {
        boolean result = runtime.scope("request", _ -> {
            CompletableFuture<Boolean> job = supplyAsync(() -> release.thenApply(_ -> true).join()
                    && !Tasks.isCancelled(), runtime.newExecutor());
            assertThatThrownBy(() -> runtime.scope("impatient", ofMillis(20), _ -> job.get()))
                    .isInstanceOf(DeadlineExceededException.class);
            release.complete(null);
            return job.join();
        });
        assertThat(result).isTrue();
    }

    @Test
    void aStageThatHandlesTheCancellationIsCleanup() {
        ExecutorService executor = runtime.newExecutor();
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        runtime.scope("request", ofMillis(20), _ -> supplyAsync(JobsTest::sleep, executor).handleAsync((_, _) -> {
            Tasks.sleep(ofMillis(50));
            return cancelled.complete(Tasks.isCancelled());
        }, executor).join());
        assertThat(cancelled.join()).isFalse();
    }

    @Test
    void aChainOfJobsDoesNotHoldItsFirst() {
        ExecutorService executor = runtime.newExecutor();
        CompletableFuture<WeakReference<Object>> first = new CompletableFuture<>();
        BlockingQueue<Future<?>> submitted = new LinkedBlockingQueue<>();
        runtime.runScope("request", _ -> submitted.add(executor.submit(() -> {
            first.complete(new WeakReference<>(Node.current()));
            executor.submit(() -> {
                submitted.take().get(); // Until it has ended, the first may yet wait for the third.
                return supplyAsync(this::startAndHold, executor).isDone();
            });
        })));
        eventuallyCollected(first.join());
        release.complete(null);
    }

    @Test
    void aJobCanSubmitItsSuccessorWithoutEnd() {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        poll(runtime.newExecutor(), null, 20_000, done);
        assertThat(done.join()).isTrue();
    }

    private static void poll(ExecutorService executor, Future<?> last, int rounds, CompletableFuture<Boolean> done) {
        CompletableFuture<Future<?>> self = new CompletableFuture<>();
        self.complete(executor.submit(() -> {
            try {
                if (last != null) {
                    last.get();
                }
                Caller.current().noteOpenCall("http", "host").close();
                if (rounds > 0) {
                    poll(executor, self.join(), rounds - 1, done);
                }
                return rounds == 0 && done.complete(true);
            } catch (StackOverflowError failure) {
                return done.completeExceptionally(failure);
            }
        }));
    }

    @Test
    void aJobsServerIsToldTheTimeLeftOnlyIfItsCallerWaitsToTheEnd() throws Exception {
        Thread caller = Thread.currentThread();
        Supplier<Optional<Duration>> job = () -> {
            eventually(() -> LockSupport.getBlocker(caller) instanceof Future<?>
                    && caller.getState() != Thread.State.RUNNABLE);
            return Caller.current().timeForCall(false);
        };
        runtime.runScope("request", HOUR, _ -> {
            assertThat(supplyAsync(job, runtime.newExecutor()).get()).isPresent();
            assertThat(supplyAsync(job, runtime.newExecutor()).get(1, TimeUnit.MINUTES)).isEmpty();
        });
    }

    @Test
    void aKeptPermitOutlivesItsCallUnlessThatFails() {
        Limit limit = runtime.limit("stock");
        Permit kept = limit.call(Permit::keep);
        assertThat(limit.inUse()).isOne();
        kept.release(Permit.Outcome.SUCCEEDED);

        assertThatThrownBy(() -> limit.run(() -> {
            Permit.keep();
            throw boom;
        })).isSameAs(boom);
        assertThat(limit.inUse()).isZero();
        assertThatThrownBy(Permit::keep).hasMessageContaining("Limit.call");
    }
}
