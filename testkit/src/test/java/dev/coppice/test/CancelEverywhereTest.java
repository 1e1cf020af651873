package dev.coppice.test;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectUniqueId;

import dev.coppice.DeadlineExceededException;
import dev.coppice.SchedulerType;
import dev.coppice.TaskCancelledException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.channel.Select;
import dev.coppice.channel.Sender;
import dev.coppice.channel.Watch;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Leaf;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CancelEverywhereTest {

    private static final List<String> SEEN = new CopyOnWriteArrayList<>();
    private static final AtomicInteger RUNS = new AtomicInteger();
    private static volatile SchedulerType scheduler;

    @BeforeEach
    void reset() {
        SEEN.clear();
        RUNS.set(0);
        scheduler = SchedulerType.JDK;
    }

    @Test
    void eachPointIsATestOfItsOwnBetweenItsBeforeAndAfterMethods() {
        Runs runs = Runs.of(Plain.class, "steps");

        assertThat(runs.messages()).isEmpty();
        assertThat(runs.names()).containsExactly("[1] not cancelled", "[2] not cancelled, again", "[3] before a sleep",
                "[4] during a sleep", "[5] after a sleep", "[6] before a checkpoint");
        assertThat(String.join("", SEEN)).isEqualTo("(ab true)(ab true)( false)( false)(a false)(a false)");
    }

    @Test
    void everySortOfWaitIsAPoint() {
        Runs runs = Runs.of(Samples.class, "everyWait");

        assertThat(runs.messages()).isEmpty();
        assertThat(runs.names().stream().map(name -> name.replaceAll(".* during ", ""))
                .filter(name -> !name.startsWith("[")))
                .containsExactly("the wait at a limit", "a send to a channel", "a receive from a channel", "a select",
                        "the wait at a watch", "the wait for a token", "a join", "a call");
    }

    @Test
    void otherFailureIsThrownAsItIsAndEndsTheTest() {
        Runs runs = Runs.of(Plain.class, "fails");

        assertThat(runs.failures()).singleElement().isInstanceOf(IOException.class);
        assertThat(runs.names()).hasSize(1);
    }

    @Test
    void shieldsOwnTimeoutIsNotAbsorbed() {
        assertThat(Runs.of(Plain.class, "slowCleanup").failures()).singleElement()
                .extracting(Throwable::getCause).isInstanceOf(DeadlineExceededException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"computes", "neverAttempts"})
    void bodyWithoutAPointFails(String method) {
        assertThat(Runs.of(Plain.class, method).messages()).singleElement().asString().contains("has no point");
    }

    @Test
    void pointsThatDifferFailWithTheReason() {
        assertThat(Runs.of(Plain.class, "grows").messages()).singleElement().asString()
                .contains("differ from run to run", "a checkpoint at CancelEverywhereTest.java:",
                        "1 time(s) in the first run, and 2 in the second");
    }

    @Test
    void pointThatVanishesLaterFails() {
        assertThat(Runs.of(Plain.class, "changesLater").messages()).singleElement().asString()
                .contains("differ from run to run", "never came to its point");
    }

    @Test
    void loaderFinishesAndNeedNotRunEachTime() {
        Runs runs = Runs.of(Plain.class, "loads");

        assertThat(runs.messages()).isEmpty();
        assertThat(runs.names()).hasSize(2 + 3);
    }

    @Test
    void longLoopIsSampledBySeedAndCrowdsNothingOut() {
        List<String> names = Runs.of(Plain.class, "loops").names();

        assertThat(names).hasSize(2 + 20).isEqualTo(Runs.of(Plain.class, "loops").names());
        assertThat(names.subList(2, 22)).allMatch(name -> name.endsWith("(sampled: 20 of 10003 points, seed 0)"))
                .anyMatch(name -> name.contains("before a checkpoint ("))
                .anyMatch(name -> name.contains("occurrence 10000 "))
                .filteredOn(name -> name.contains("a sleep")).hasSize(3);
        assertThat(Runs.of(Plain.class, "loopsWithAnotherSeed").names().stream()
                .map(name -> name.replace("seed 1", "seed 0")))
                .hasSize(2 + 20).isNotEqualTo(names);
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", " [5] "})
    void onePointRunsAloneByItsNumber(String number) {
        assertThat(Runs.of(Plain.class, "steps", Map.of("coppice-test.point", number)).names())
                .containsExactly("[1] not cancelled", "[2] not cancelled, again", "[5] after a sleep");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "7", "five"})
    void unknownNumberIsAnError(String number) {
        assertThat(Runs.of(Plain.class, "steps", Map.of("coppice-test.point", number)).messages())
                .containsExactly("coppice-test.point is '" + number
                        + "', but this test's points have the numbers 3 to 6.");
    }

    @Test
    void onePointRunsAloneAsAnIdeRerunsIt() {
        var point = Runs.of(Plain.class, "steps").results().testEvents().started().list().get(4).getTestDescriptor();
        SEEN.clear();

        assertThat(Runs.of(selectUniqueId(point.getUniqueId()), Map.of()).names()).containsExactly("[5] after a sleep");
        assertThat(String.join("", SEEN)).isEqualTo("(a false)");
    }

    @Test
    void pointsRunInTurnUnderParallelExecution() {
        Runs.of(Plain.class, "steps", Map.of("junit.jupiter.execution.parallel.enabled", "true",
                "junit.jupiter.execution.parallel.mode.default", "concurrent"));

        assertThat(String.join("", SEEN)).isEqualTo("(ab true)(ab true)( false)( false)(a false)(a false)");
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "COPPICE"})
    void fanOutHasTheSamePointsAndTheSameOutcomesEachTime(SchedulerType type) {
        List<String> names = Runs.of(Samples.class, "fansOut").names();
        List<String> outcomes = List.copyOf(SEEN);
        assertThat(names).contains("[19] before a sleep in 'attempt > part #2'");
        assertThat(outcomes.get(18)).isEqualTo("[0, 2]");
        scheduler = type;

        for (int round = 0; round < 5; round++) {
            SEEN.clear();
            Runs again = Runs.of(Samples.class, "fansOut");
            assertThat(again.messages()).isEmpty();
            assertThat(again.names()).isEqualTo(names);
            assertThat(SEEN).isEqualTo(outcomes);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"workers", "races", "batches", "waitsForItsSibling"})
    void tasksThatDependOnEachOtherHaveTheSamePointsEachTime(String method) {
        List<String> names = Runs.of(Samples.class, method).names();
        scheduler = SchedulerType.COPPICE;

        for (int round = 0; round < 3; round++) {
            Runs again = Runs.of(Samples.class, method);
            assertThat(again.messages()).isEmpty();
            assertThat(again.names()).hasSizeGreaterThan(2).isEqualTo(names);
        }
    }

    /** Run only by the tests above. It has no runtime. */
    static class Plain {

        private static final Map<String, String> WARM = new ConcurrentHashMap<>();

        @BeforeEach
        void before() {
            SEEN.add("(");
        }

        @AfterEach
        void after() {
            SEEN.add(")");
        }

        @CancelEverywhere
        void steps(CancelRun run) {
            SEEN.add(" " + run.attempt(() -> {
                Tasks.sleep(ofMillis(1));
                SEEN.add("a");
                Tasks.checkpoint();
                SEEN.add("b");
            }));
        }

        @CancelEverywhere
        void fails(CancelRun run) throws IOException {
            run.attempt(() -> {
                Tasks.checkpoint();
                throw new IOException("The disk is full.");
            });
        }

        @CancelEverywhere
        void slowCleanup(CancelRun run) {
            run.attempt(() -> {
                try {
                    Tasks.checkpoint();
                } catch (TaskCancelledException cancelled) {
                    Tasks.shield(ofMillis(1), () -> Tasks.sleep(ofHours(1)));
                }
            });
        }

        @CancelEverywhere
        void computes(CancelRun run) {
            run.attempt(() -> SEEN.add("computed"));
        }

        @CancelEverywhere
        void neverAttempts() {
            Tasks.checkpoint();
        }

        @CancelEverywhere
        void grows(CancelRun run) {
            run.attempt(() -> IntStream.range(0, RUNS.incrementAndGet()).forEach(_ -> Tasks.checkpoint()));
        }

        @CancelEverywhere
        void changesLater(CancelRun run) {
            run.attempt(() -> {
                if (RUNS.incrementAndGet() < 3) {
                    Tasks.checkpoint();
                }
            });
        }

        @CancelEverywhere
        void loads(CancelRun run) {
            Map<String, String> cold = new ConcurrentHashMap<>();
            run.attempt(() -> {
                WARM.computeIfAbsent("key", Plain::load);
                cold.computeIfAbsent("key", Plain::load);
            });
            assertThat(cold).containsKey("key");
        }

        private static String load(String key) {
            Tasks.sleep(ofMillis(1));
            return key;
        }

        @CancelEverywhere(maxPoints = 20)
        void loops(CancelRun run) {
            run.attempt(() -> {
                IntStream.range(0, 10_000).forEach(_ -> Tasks.checkpoint());
                Tasks.sleep(ofMillis(1));
            });
        }

        @CancelEverywhere(maxPoints = 20, seed = 1)
        void loopsWithAnotherSeed(CancelRun run) {
            loops(run);
        }
    }

    /** Run only by the tests above. */
    static class Samples {

        @RegisterExtension
        static final CoppiceExtension COPPICE =
                new CoppiceExtension(runtime -> runtime.scheduler(scheduler).limit("db", 2));

        @CancelEverywhere
        void everyWait(CancelRun run, TaskRuntime runtime) {
            Channel<String> channel = runtime.channel("items", 1, Overflow.WAIT);
            run.attempt(() -> {
                runtime.limit("db").run(() -> channel.sender().send("item"));
                channel.receive();
                Select.<String>fair().onTimeout(Duration.ZERO, () -> "nothing").await();
                Watch.of("value").awaitValue(_ -> true);
                runtime.shutdownToken().await(Duration.ZERO);
                runtime.scope("scope", scope -> scope.spawn("child", () -> 1).join());
                Caller.current().call(new Stoppable(), () -> 1);
            });
        }

        @CancelEverywhere
        void fansOut(CancelRun run, TaskRuntime runtime) {
            Set<Integer> done = new ConcurrentSkipListSet<>();
            run.attempt(() -> runtime.scope("parts", scope -> {
                IntStream.range(0, 3).mapToObj(part -> scope.spawn("part", () -> {
                    Tasks.sleep(Duration.ofNanos(ThreadLocalRandom.current().nextInt(1, 3_000_000)));
                    Tasks.checkpoint();
                    done.add(part);
                })).toList().forEach(task -> task.join());
                return true;
            }));
            SEEN.add(done.toString());
        }

        @CancelEverywhere
        void workers(CancelRun run, TaskRuntime runtime) {
            Channel<Integer> items = runtime.channel("items", 1, Overflow.WAIT);
            run.attempt(() -> runtime.scope("pipeline", scope -> {
                try (Sender<Integer> sender = items.sender()) {
                    IntStream.range(0, 3).forEach(worker -> scope.spawn("worker-" + worker, () -> {
                        while (items.receive().isPresent()) {
                            Tasks.checkpoint();
                        }
                    }));
                    IntStream.range(0, 4).forEach(sender::send);
                }
                return true;
            }));
        }

        @CancelEverywhere
        void races(CancelRun run, TaskRuntime runtime) {
            run.attempt(() -> runtime.<String>race("mirrors",
                    List.of(() -> after(ofHours(1)), () -> after(ofMillis(1)))));
        }

        private static String after(Duration time) {
            Tasks.sleep(time);
            return "answer";
        }

        @CancelEverywhere
        void batches(CancelRun run, TaskRuntime runtime) {
            run.attempt(() -> runtime.batch(runtime.limit("db")).map(List.of(2, 1, 3), time -> after(ofMillis(time))));
        }

        @CancelEverywhere
        void waitsForItsSibling(CancelRun run, TaskRuntime runtime) {
            CountDownLatch ready = new CountDownLatch(1);
            run.attempt(() -> runtime.scope("pair", scope -> {
                scope.spawn("second", () -> ready.await());
                return scope.spawn("first", () -> {
                    Tasks.checkpoint();
                    ready.countDown();
                });
            }));
        }
    }

    private static final class Stoppable implements Leaf {

        @Override
        public String kind() {
            return "vendor";
        }

        @Override
        public void cancel() {
            SEEN.add("stopped");
        }
    }
}
