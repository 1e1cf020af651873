package dev.coppice.internal.watchdog;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.CancellationToken;
import dev.coppice.Contract;
import dev.coppice.DeadlineExceededException;
import dev.coppice.SchedulerType;
import dev.coppice.Task;
import dev.coppice.Tasks;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.StallSnapshot;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.snapshot.WorkerSnapshot;
import dev.coppice.spi.Extensions;
import dev.coppice.test.ManualClock;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WatchdogTest extends Contract {
    private volatile long skipped;

    @Override
    protected void configure(EngineBuilder builder) {
        builder.stallThreshold(ofMillis(40)).limit("one", 1).maxLiveTasks(200_000)
                .findingsClock(() -> System.nanoTime() + skipped);
    }

    @Test
    void sparesTakeOverFromStalledWorkersAndLeaveAfterwards() {
        int workers = runtime.snapshot().scheduler().parallelism();
        AtomicBoolean stop = new AtomicBoolean();
        AtomicInteger arrived = new AtomicInteger();
        AtomicInteger hogging = new AtomicInteger();
        List<Task<Boolean>> hogs = Stream.generate(() -> runtime.spawnRoot("hog", () -> spinUntil(() -> {
            if (!release.isDone()) { // Parks once, so that the stall begins here and not in a slow start.
                arrived.incrementAndGet();
                release.join();
                Tasks.yieldNow(); // The watchdog sees this end a run, even if it missed the park.
                hogging.incrementAndGet();
            }
            return stop.get();
        }))).limit(workers).toList();
        try {
            eventually(() -> arrived.get() == workers && ongoingStalls().isEmpty());
            release.complete(null);
            eventually(() -> hogging.get() == workers);
            runtime.spawnRoot("behind", () -> Tasks.sleep(ofMillis(1))).join();
            eventually(() -> ongoingStalls().stream().filter(stall -> "hog".equals(stall.task())).count() == workers);
            assertThat(ongoingStalls()).filteredOn(stall -> "hog".equals(stall.task()))
                    .allSatisfy(stall -> assertThat(stall.stack().toString()).contains("spinUntil"));
            assertThat(runtime.snapshot().scheduler().workers())
                    .filteredOn(worker -> "hog".equals(worker.currentTask()))
                    .hasSize(workers).allMatch(worker -> worker.state() == WorkerSnapshot.State.STALLED);
            assertThat(runtime.snapshot().findings()).anyMatch(finding -> finding.subject().equals("hog"));
        } finally {
            stop.set(true);
            release.complete(null);
        }
        hogs.forEach(Task::join);
        skipped = HOUR.toNanos();
        eventually(() -> runtime.snapshot().scheduler().spares() == 0
                && runtime.snapshot().findings().stream().noneMatch(f -> f.type() == Finding.Type.STALLED_WORKER));
        assertThat(runtime.snapshot().scheduler().parallelism()).isEqualTo(workers);
    }

    private List<StallSnapshot> ongoingStalls() {
        return runtime.snapshot().stalls().stream().filter(StallSnapshot::ongoing).toList();
    }

    @Test
    void figuresThatTheJdkCannotSupplyAreAbsent() {
        runtime.spawnRoot("t", () -> 1).join();
        assertThat(runtime.snapshot().scheduler().workers()).isNotEmpty()
                .allMatch(worker -> (worker.runs() == null) == (type == SchedulerType.JDK));
    }

    @Test
    void dumpSaysWhatEachTaskWaitsFor(ManualClock clock) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Task<Void> root = runtime.root("page").timeout(HOUR).spawn(() -> runtime.runScope("fan", scope -> {
                runtime.limit("one").run(() -> scope.spawn("listen", server::accept).join());
            }));
            clock.awaitIdle();
            Task<Integer> other = runtime.spawnRoot("other", () -> runtime.limit("one").call(() -> 1));
            clock.advance(ofSeconds(1));
            Extensions extensions = Extensions.of(runtime);
            assertThat(extensions.diagnostics().dumpTasks("", 10).groups()).contains(
                    new TaskDump.Group("other", "limit 'one'", 1), new TaskDump.Group("fan", "child 'listen'", 1));
            TaskDump.Entry listen = extensions.diagnostics().dumpTasks(" LISTEN", 10).trees().getFirst();
            assertThat(listen.path()).isEqualTo("page > fan > listen");
            assertThat(listen.waitingFor()).isEqualTo("socket");
            assertThat(listen.timeLeft()).isEqualTo(HOUR.minusSeconds(1));
            assertThat(extensions.diagnostics().stackOf(listen.thread()).stack().toString()).contains("accept");
            other.cancel();
            clock.advance(HOUR);
            assertThatThrownBy(root::join).isInstanceOf(DeadlineExceededException.class);
            assertThat(extensions.diagnostics().dumpTasks("page", 10).slow()).singleElement()
                    .matches(TaskDump.Slow::timedOut);
        }
    }

    @Test
    void dumpOfAHundredThousandTasksIsCappedAndSaysSo() {
        runtime.runScope("s", scope -> {
            CancellationToken done = CancellationToken.create();
            IntStream.range(0, 100_000).forEach(_ -> scope.spawn("parked", () -> done.await()));
            TaskDump dump = Extensions.of(runtime).diagnostics().dumpTasks("", 500);
            done.cancel();
            assertThat(List.of(dump.total(), dump.shown(), dump.truncated())).isEqualTo(List.of(100_001, 500, true));
        });
    }
}
