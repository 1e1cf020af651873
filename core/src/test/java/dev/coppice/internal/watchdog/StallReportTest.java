package dev.coppice.internal.watchdog;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Contract;
import dev.coppice.Task;
import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.scheduler.MountedThread;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.snapshot.StallSnapshot;
import dev.coppice.snapshot.WorkerSnapshot;
import dev.coppice.spi.Extensions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StallReportTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.stallThreshold(ofMillis(40));
    }

    @Test
    void aStallThatGoesOnInAReadFromAPipeStaysOneStall() throws Exception {
        Process silent = new ProcessBuilder("cat").start();
        Task<Integer> hog = runtime.spawnRoot("hog", () -> {
            spinUntil(release::isDone);
            return silent.getInputStream().read();
        });
        try {
            eventually(() -> !stallsOfTheHog().isEmpty());
            release.complete(null);
            Duration pastARest = stallsOfTheHog().getFirst().duration().plusNanos(2 * CarrierSightings.REST);
            eventually(() -> stallsOfTheHog().getFirst().duration().compareTo(pastARest) > 0);
            assertThat(stallsOfTheHog()).singleElement().matches(StallSnapshot::ongoing);
        } finally {
            release.complete(null);
            silent.getOutputStream().close();
        }
        hog.join();
    }

    @Test
    void aTaskIsNotBlamedForTheStallOfAnotherOnItsCarrier() throws InterruptedException {
        TreeContext context = Engine.of(runtime).context();
        Task<Boolean> innocent = startSpinning("innocent");
        WatchSettings settings = new WatchSettings(HOUR.toNanos(), 0, HOUR.toNanos(), System::nanoTime);
        try (Watchdog patient = new Watchdog(context, new AdmissionControl(context), settings, List::of)) {
            MountedThread earlier = new MountedThread(Thread.currentThread().threadId(), "earlier");
            context.scheduler().carriers().stats()
                    .forEach(carrier -> patient.stalls.begin(carrier.thread(), earlier, null, 0));
            SchedulerView view = new SchedulerView(context, patient);
            eventually(() -> view.snapshot(true).workers().stream().anyMatch(worker ->
                    "innocent".equals(worker.currentTask()) && worker.state() == WorkerSnapshot.State.RUNNING));
        } finally {
            release.complete(null);
        }
        innocent.join();
    }

    @Test
    void aSnapshotStopsTheJvmButTheSummaryForHealthDoesNot(@TempDir Path directory) throws Exception {
        Task<Boolean> hog = startSpinning("hog");
        try {
            assertThat(Safepoints.takenBy(runtime::snapshot, directory)).isOne();
            assertThat(Safepoints.takenBy(Extensions.of(runtime).diagnostics()::summary, directory)).isZero();
        } finally {
            release.complete(null);
        }
        hog.join();
    }

    private Task<Boolean> startSpinning(String name) throws InterruptedException {
        Task<Boolean> task = runtime.spawnRoot(name, () -> {
            started.countDown();
            return spinUntil(release::isDone);
        });
        started.await();
        return task;
    }

    private List<StallSnapshot> stallsOfTheHog() {
        return runtime.snapshot().stalls().stream().filter(stall -> "hog".equals(stall.task())).toList();
    }
}
