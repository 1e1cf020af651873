package dev.coppice.internal.watchdog;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.SchedulerType;
import dev.coppice.TaskRuntime;
import dev.coppice.internal.Engine;
import dev.coppice.internal.scheduler.Carriers;
import dev.coppice.internal.scheduler.JdkCarriers;
import dev.coppice.internal.scheduler.MountedThread;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.test.CoppiceExtension;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Stalls by the application's own virtual threads, which are not tasks. */
class JdkStallTest {
    private static final int MAX_SPARES = 1;

    @RegisterExtension
    final CoppiceExtension coppice = new CoppiceExtension(
            builder -> builder.scheduler(SchedulerType.JDK).maxSpares(MAX_SPARES).stallThreshold(ofMillis(40)));

    private final JdkCarriers carriers = new JdkCarriers();
    private final Stalls stalls = new Stalls(new BackgroundActions());
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final List<Process> silent = new ArrayList<>();
    private final AtomicInteger started = new AtomicInteger();
    private volatile boolean stop;

    @Test
    void carriersThatWaitOnPipesDoNotUseUpTheSpares(TaskRuntime runtime) throws Exception {
        int readers = carriers.stats().size() + MAX_SPARES + 2;
        for (int i = 0; i < readers; i++) {
            Process process = new ProcessBuilder("cat").start();
            silent.add(process);
            start(1, process.getInputStream()::read);
        }
        start(runtime.snapshot().scheduler().parallelism(), () -> spinUntil(() -> stop));

        Future<?> behind = threads.submit(() -> {});
        eventually(behind::isDone);
    }

    @Test
    void aRunIsNotBlamedForTheTimeInWhichClassesLoadUnlessThatNeverEnds(TaskRuntime runtime) {
        long look = TimeUnit.MILLISECONDS.toNanos(50);
        AtomicLong classes = new AtomicLong();
        ClassLoading loading = new ClassLoading(() -> classes.addAndGet(20));
        StallWatch watch = new StallWatch(Engine.of(runtime).context().roots(), carriers,
                new WatchSettings(2 * look, 0, look, System::nanoTime), stalls, loading);
        start(1, () -> spinUntil(() -> stop));

        long now = 0;
        while (stalls.recent().isEmpty()) {
            loading.look(now += look);
            watch.check(now);
        }

        assertThat(stalls.recent().getFirst().nanos()).isEqualTo(ClassLoading.MOST_EXCUSED + 2 * look);
    }

    @Test
    void aRunThatEntersATreeAfterItWasLookedUpIsStillNamed(TaskRuntime runtime) {
        long threshold = 100;
        WatchSettings settings = new WatchSettings(threshold, 0, threshold, System::nanoTime);
        StallWatch watch =
                new StallWatch(Engine.of(runtime).context().roots(), carriers, settings, stalls,
                        new ClassLoading(() -> 0));
        AtomicBoolean enter = new AtomicBoolean();
        start(1, () -> spinUntil(() -> enter.get() || stop) && runtime.scope("late", _ -> {
            started.incrementAndGet();
            return spinUntil(() -> stop);
        }));
        watch.check(0);
        watch.check(0);
        watch.check(threshold / 2);
        enter.set(true);
        eventually(() -> started.get() == 2);
        watch.check(threshold);

        assertThat(stalls.recent()).extracting(Stalls.Stall::culprit).contains("late");
    }

    @Test
    void aStallIsReportedAndSparesAreAskedForAgainWhenNoThreadCanBeHad(TaskRuntime runtime) {
        AtomicInteger asked = new AtomicInteger();
        Carriers outOfThreads = (Carriers) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Carriers.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "hasWaitingWork" -> true;
                    case "setSpares" -> throw new OutOfMemoryError("refusal " + asked.incrementAndGet());
                    default -> method.invoke(carriers, arguments);
                });
        WatchSettings settings = new WatchSettings(2, MAX_SPARES, 2, System::nanoTime);
        StallWatch watch =
                new StallWatch(Engine.of(runtime).context().roots(), outOfThreads, settings, stalls,
                        new ClassLoading(() -> 0));
        start(1, () -> spinUntil(() -> stop));
        LongStream.rangeClosed(0, 3).forEach(watch::check);

        assertThat(stalls.recent()).isNotEmpty();
        assertThat(asked).hasValue(2);
    }

    @Test
    void onlyStallsThatHaveEndedMakeRoomForNewOnes() {
        Stalls.Stall lasting = beginStall();
        IntStream.range(0, 25).forEach(_ -> beginStall().end());
        assertThat(stalls.recent()).hasSize(21).endsWith(lasting);
    }

    @AfterEach
    void endTheThreads() {
        stop = true;
        silent.forEach(Process::destroy);
        threads.close();
    }

    private Stalls.Stall beginStall() {
        return stalls.begin(Thread.currentThread(), new MountedThread(1, "hog"), null, 0);
    }

    private void start(int count, Callable<?> body) {
        int expected = started.get() + count;
        IntStream.range(0, count).forEach(_ -> threads.submit(() -> {
            started.incrementAndGet();
            return body.call();
        }));
        eventually(() -> started.get() == expected);
    }
}
