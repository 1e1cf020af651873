package dev.coppice.internal.watchdog;

import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/** Sees, through Flight Recorder, whether code stops the JVM to look at its threads. */
final class Safepoints {

    private Safepoints() {}

    static long takenBy(Runnable action, Path directory) throws IOException {
        Path file = directory.resolve("operations.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ExecuteVMOperation").withoutThreshold();
            recording.start();
            action.run();
            recording.dump(file);
        }
        return RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getBoolean("safepoint") && event.getString("operation").equals("ThreadDump")
                        && event.getThread("caller").getJavaThreadId() == Thread.currentThread().threadId())
                .count();
    }
}
