package dev.coppice.test;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.channel.Channel;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Permit;

/** What {@link PlantedFaultsTest} does wrongly, done rightly. */
class CorrectedFaultsTest extends PlantedFaultsTest.Fixture {

    @CancelEverywhere
    void lockInsideItsTry(CancelRun run) {
        run.attempt(() -> {
            lock.lock();
            try {
                Tasks.sleep(ofMillis(1));
            } finally {
                lock.unlock();
            }
        });
        assertThat(lock.isLocked()).isFalse();
    }

    @CancelEverywhere
    void permitInsideItsTry(CancelRun run, TaskRuntime runtime) {
        Gate printer = runtime.extensions().addGate("printer", 1, "printer.permits");
        run.attempt(() -> {
            Permit permit = printer.tryEnter(Priority.NORMAL);
            try {
                Tasks.checkpoint();
            } finally {
                permit.release(Permit.Outcome.SUCCEEDED);
            }
        });
    }

    @CancelEverywhere
    void rethrown(CancelRun run) {
        run.attempt(() -> {
            try {
                Tasks.sleep(ofMillis(1));
            } catch (Exception failure) {
                throw new IllegalStateException("Could not sleep.", failure);
            }
        });
    }

    @CancelEverywhere
    void rethrownByACheckpoint(CancelRun run) {
        run.attempt(() -> {
            try {
                Tasks.sleep(ofMillis(1));
            } catch (Exception failure) {
                Tasks.checkpoint();
            }
        });
    }

    @CancelEverywhere
    void askedAndReturns(CancelRun run) {
        run.attempt(() -> {
            while (handled.size() < 3 && !Tasks.isCancelled()) {
                handled.add("item");
            }
            Tasks.shield(ofSeconds(30), () -> Tasks.sleep(ofMillis(1)));
        });
    }

    @CancelEverywhere
    void retried(CancelRun run) {
        run.attempt(() -> {
            for (int attempt = 1; handled.isEmpty(); attempt++) {
                try {
                    Tasks.sleep(ofMillis(1));
                    handled.add("done");
                } catch (RuntimeException failure) {
                    if (attempt == 3) {
                        throw failure;
                    }
                }
            }
        });
    }

    @CancelEverywhere
    void cleanedUp(CancelRun run) {
        run.attempt(() -> {
            try {
                Tasks.checkpoint();
            } finally {
                Tasks.checkpoint();
            }
        });
    }

    @CancelEverywhere
    void interruptRestored(CancelRun run) {
        run.attempt(() -> {
            Tasks.sleep(ofMillis(1));
            try {
                Thread.sleep(Caller.current().cancellation() == null ? 0 : Long.MAX_VALUE);
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
            }
        });
    }

    @CancelEverywhere
    void itemInAShield(CancelRun run, TaskRuntime runtime) {
        Channel<String> orders = oneOrder(runtime);
        run.attempt(() -> {
            String order = orders.receive().orElseThrow();
            Tasks.shield(ofSeconds(30), () -> {
                Tasks.sleep(ofMillis(1));
                handled.add(order);
            });
        });
        assertThat(orders.size() + handled.size()).isEqualTo(1);
    }

    @CancelEverywhere
    void taskInAScope(CancelRun run, TaskRuntime runtime) {
        run.attempt(() -> runtime.scope("job", scope -> {
            Task<?> heartbeat = scope.spawn("heartbeat", () -> Tasks.sleep(ofHours(1)));
            Tasks.checkpoint();
            return heartbeat.cancel();
        }));
    }

    @CancelEverywhere
    void taskCancelledInFinally(CancelRun run, TaskRuntime runtime) {
        run.attempt(() -> {
            Task<?> heartbeat = runtime.spawnRoot("heartbeat", () -> Tasks.sleep(ofHours(1)));
            try {
                Tasks.checkpoint();
            } finally {
                heartbeat.cancel();
            }
        });
    }
}
