package dev.coppice.autoconfigure.metrics;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScrapeTest {

    @Test
    void aScrapeBesideARunningTaskTakesNoSafepointThoughASnapshotDoes(@TempDir Path folder) throws IOException {
        try (TaskRuntime runtime = TaskRuntime.builder().build()) {
            MeterRegistry registry = new SimpleMeterRegistry();
            Downstreams downstreams = new Downstreams(new SheddingSwitch(false, false),
                    new Propagation(new CoppiceProperties.Propagation(List.of(), false)), System::nanoTime);
            new RuntimeMeters(runtime, downstreams, 10).bindTo(registry);
            CountDownLatch running = new CountDownLatch(1);
            Task<?> busy = runtime.spawnRoot("busy", () -> {
                running.countDown();
                while (!Thread.currentThread().isInterrupted()) {
                    Thread.onSpinWait();
                }
            });
            eventually(() -> running.getCount() == 0);
            try {
                assertThat(safepointsOf(() -> registry.getMeters()
                        .forEach(meter -> meter.measure().forEach(Measurement::getValue)), folder)).isZero();
                assertThat(safepointsOf(runtime::snapshot, folder)).isPositive();
            } finally {
                busy.cancel();
            }
        }
    }

    /** Counts the safepoints that this thread asks for to look at threads. The recorder has its own. */
    private static long safepointsOf(Runnable action, Path folder) throws IOException {
        Path file = folder.resolve("events.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ExecuteVMOperation").withoutThreshold();
            recording.start();
            action.run();
            recording.stop();
            recording.dump(file);
        }
        return RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getBoolean("safepoint") && event.getString("operation").contains("Thread")
                        && event.getThread("caller") instanceof RecordedThread caller
                        && caller.getJavaThreadId() == Thread.currentThread().threadId())
                .count();
    }
}
