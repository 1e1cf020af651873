package dev.coppice.test;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;

import dev.coppice.Priority;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Permit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each fault is caught. Those that need SQL or HTTP are with the integrations. */
class PlantedFaultsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            lockOutsideItsTry      | [3] before a sleep       | in a finally block whose try starts right after it
            permitOutsideItsTry    | [3] before a checkpoint  | 1 permit(s) of 'printer'
            swallowedAndReturns    | [3] before a sleep       | 'attempt' caught it, and returned normally
            swallowedAndGoesOn     | [3] before a checkpoint  | caught it, and went on to a checkpoint at Planted
            swallowedInAHelper     | [3] before a checkpoint  | caught it, and went on to a checkpoint
            swallowedInATask       | [7] before a checkpoint in 'attempt > child' | 'attempt > job > child' caught it
            swallowedForEver       | [3] before a checkpoint  | keeps repeating a checkpoint
            swallowedInterrupt     | [5] after a sleep        | caught it, and returned normally
            flagSetForNoInterrupt  | [3] before a checkpoint  | the thread's interrupt flag
            droppedItem            | [5] after a receive from a channel | An item has left its channel
            taskOutlivesTheTest    | [3] before a checkpoint  | the task 'heartbeat', started at PlantedFaultsTest.java:
            taskNeverEnds          | [1] not cancelled        | the task 'forgotten', started at PlantedFaultsTest.java:
            childNeverStarts       | [3] before a spawn       | in a finally block
            childLeftInASleep      | [5] during a join        | in a finally block
            cleanupFailsInATask    | [7] before a checkpoint in 'attempt > child' | IllegalMonitorStateException
            droppedByAWorker       | [6] after a receive from a channel in 'attempt > worker' | An item has left
            cleanupFails           | [3] before a checkpoint  | IllegalMonitorStateException
            """)
    void faultIsCaught(String method, String firstToFail, String words) {
        Runs runs = Runs.of(Planted.class, method);

        assertThat(runs.failed()).first().isEqualTo(firstToFail);
        assertThat(runs.messages().getFirst()).contains(words);
    }

    @Test
    void permitThatAFailedPointHasLeakedHangsNoLaterOne() {
        Runs.of(Planted.class, "permitOfASingleton").results().testEvents()
                .assertStatistics(runs -> runs.succeeded(2).failed(1).aborted(1).skipped(1));
    }

    @Test
    @Tag("slow")
    void leakedPermitThatNoAssertionFindsFailsTheNextPoint() {
        assertThat(Runs.of(Planted.class, "permitOfASingletonUnchecked").messages()).singleElement().asString()
                .contains("seems to have left a lock or a permit held");
    }

    @Test
    void failureSaysWhereWhatWasDoneWhatIsLeftAndHowToRunItAlone() {
        assertThat(Runs.of(Planted.class, "droppedItem").messages().get(2).replaceAll("java:\\d+", "java:N")
                .replaceAll("lambda\\$\\w+\\$\\d+", "lambda").replaceAll("(?s)(Failure:).*(\nDone)", "$1$2"))
                        .isEqualTo("""
                Cancelled during a sleep at PlantedFaultsTest.java:N
                \tat dev.coppice.test.PlantedFaultsTest$Planted.lambda(PlantedFaultsTest.java:N)
                Failure:
                Done by then:
                  - a receive from a channel at PlantedFaultsTest.java:N: orders
                Not done:
                  - a sleep at PlantedFaultsTest.java:N
                To fix it:
                  - An item has left its channel. Handle it in Tasks.shield, or put it back in a catch block.
                  - Undo a change, or release a lock, in a finally block whose try starts right after it. Put steps \
                that must all happen in Tasks.shield.
                To run this point alone, rerun it in the IDE, or: \
                mvn test -Dtest='PlantedFaultsTest$Planted#droppedItem' -Dcoppice-test.point=7""");
    }

    abstract static class Fixture {

        @RegisterExtension
        static final CoppiceExtension COPPICE = new CoppiceExtension();

        final ReentrantLock lock = new ReentrantLock();
        final List<String> handled = new ArrayList<>();

        static Channel<String> oneOrder(TaskRuntime runtime) {
            Channel<String> orders = runtime.channel("orders", 1, Overflow.WAIT);
            orders.sender().send("order");
            return orders;
        }
    }

    /** Run only by the tests above. */
    static class Planted extends Fixture {

        private static final Semaphore SINGLETON = new Semaphore(1);
        private static final Semaphore UNCHECKED = new Semaphore(1);

        @CancelEverywhere
        void lockOutsideItsTry(CancelRun run) {
            run.attempt(() -> {
                lock.lock();
                Tasks.sleep(ofMillis(1));
                try {
                    Tasks.checkpoint();
                } finally {
                    lock.unlock();
                }
            });
            assertThat(lock.isLocked()).isFalse();
        }

        @CancelEverywhere
        void permitOutsideItsTry(CancelRun run, TaskRuntime runtime) {
            Gate printer = runtime.extensions().addGate("printer", 1, "printer.permits");
            run.attempt(() -> {
                Permit permit = printer.tryEnter(Priority.NORMAL);
                Tasks.checkpoint();
                permit.release(Permit.Outcome.SUCCEEDED);
            });
        }

        @CancelEverywhere
        void swallowedAndReturns(CancelRun run) {
            run.attempt(() -> {
                try {
                    Tasks.sleep(ofMillis(1));
                } catch (Exception failure) {
                    handled.add("logged");
                }
            });
        }

        @CancelEverywhere
        void swallowedAndGoesOn(CancelRun run) {
            run.attempt(() -> {
                try {
                    Tasks.checkpoint();
                } catch (Exception failure) {
                    handled.add("logged");
                }
                Tasks.checkpoint();
            });
        }

        @CancelEverywhere
        void swallowedInAHelper(CancelRun run) {
            Runnable helper = () -> Tasks.checkpoint();
            run.attempt(() -> {
                catchException(helper::run);
                helper.run();
            });
        }

        @CancelEverywhere
        void swallowedInATask(CancelRun run, TaskRuntime runtime) {
            run.attempt(() -> runtime.scope("job", scope -> scope.spawn("child", () -> {
                try {
                    Tasks.checkpoint();
                } catch (Exception failure) {
                    handled.add("logged");
                }
            }).join()));
        }

        @CancelEverywhere
        void swallowedForEver(CancelRun run) {
            run.attempt(() -> {
                while (handled.isEmpty()) {
                    try {
                        Tasks.checkpoint();
                        handled.add("done");
                    } catch (Exception failure) {
                        Thread.onSpinWait();
                    }
                }
            });
        }

        @CancelEverywhere
        void swallowedInterrupt(CancelRun run) {
            run.attempt(() -> {
                Tasks.sleep(ofMillis(1));
                try {
                    Thread.sleep(Caller.current().cancellation() == null ? 0 : Long.MAX_VALUE);
                } catch (InterruptedException interrupt) {
                    handled.add("logged");
                }
            });
        }

        @CancelEverywhere
        void flagSetForNoInterrupt(CancelRun run) {
            run.attempt(() -> {
                try {
                    Tasks.checkpoint();
                } catch (RuntimeException failure) {
                    Thread.currentThread().interrupt();
                    throw failure;
                }
            });
        }

        @CancelEverywhere
        void droppedItem(CancelRun run, TaskRuntime runtime) {
            Channel<String> orders = oneOrder(runtime);
            run.attempt(() -> {
                String order = orders.receive().orElseThrow();
                Tasks.sleep(ofMillis(1));
                handled.add(order);
            });
            assertThat(orders.size() + handled.size()).isEqualTo(1);
        }

        @CancelEverywhere
        void taskOutlivesTheTest(CancelRun run, TaskRuntime runtime) {
            run.attempt(() -> {
                Task<?> heartbeat = runtime.spawnRoot("heartbeat", () -> Tasks.sleep(ofHours(1)));
                Tasks.checkpoint();
                heartbeat.cancel();
            });
        }

        @CancelEverywhere
        void taskNeverEnds(CancelRun run, TaskRuntime runtime) {
            run.attempt(() -> runtime.spawnRoot("forgotten", () -> new CountDownLatch(1).await()));
        }

        @CancelEverywhere
        void childNeverStarts(CancelRun run, TaskRuntime runtime) throws InterruptedException {
            Semaphore permits = new Semaphore(1);
            run.attempt(() -> runtime.scope("job", scope -> {
                permits.acquire();
                return scope.spawn("child", () -> permits.release());
            }));
            assertThat(permits.availablePermits()).isOne();
        }

        @CancelEverywhere
        void childLeftInASleep(CancelRun run, TaskRuntime runtime, TestInfo test) {
            run.attempt(() -> runtime.scope("job", scope -> scope.spawn("child", () -> {
                lock.lock();
                Thread.sleep(test.getDisplayName().contains("during a join") ? Long.MAX_VALUE : 0);
                lock.unlock();
            }).join()));
            assertThat(lock.isLocked()).isFalse();
        }

        @CancelEverywhere
        void cleanupFails(CancelRun run) {
            run.attempt(this::unlockWhatWasNeverLocked);
        }

        @CancelEverywhere
        void cleanupFailsInATask(CancelRun run, TaskRuntime runtime) {
            run.attempt(() -> runtime.scope("job",
                    scope -> scope.spawn("child", this::unlockWhatWasNeverLocked).join()));
        }

        private void unlockWhatWasNeverLocked() {
            try {
                Tasks.checkpoint();
                lock.lock();
            } finally {
                lock.unlock();
            }
        }

        @CancelEverywhere
        void droppedByAWorker(CancelRun run, TaskRuntime runtime) throws InterruptedException {
            Channel<String> orders = oneOrder(runtime);
            CountDownLatch done = new CountDownLatch(1);
            run.attempt(() -> runtime.scope("shop", scope -> {
                Task<?> worker = scope.spawn("worker", () -> {
                    while (true) {
                        String order = orders.receive().orElseThrow();
                        Tasks.checkpoint();
                        handled.add(order);
                        done.countDown();
                    }
                });
                done.await();
                return worker.cancel();
            }));
            assertThat(orders.size() + handled.size()).isEqualTo(1);
        }

        @CancelEverywhere
        void permitOfASingleton(CancelRun run) throws InterruptedException {
            run.attempt(() -> sleepHolding(SINGLETON));
            assertThat(SINGLETON.availablePermits()).isOne();
        }

        @CancelEverywhere
        void permitOfASingletonUnchecked(CancelRun run) throws InterruptedException {
            run.attempt(() -> sleepHolding(UNCHECKED));
        }

        private static void sleepHolding(Semaphore permits) throws InterruptedException {
            permits.acquire();
            Tasks.sleep(ofMillis(1));
            permits.release();
        }
    }
}
