package dev.coppice.sample.incidents;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Two {@code fixedDelay} jobs, which share the scheduler's one thread. */
@Component
@EnableScheduling
class Chores {

    private final Queue<Runnable> exports = new ConcurrentLinkedQueue<>();

    void requestExport(Runnable export) {
        exports.add(export);
    }

    @Scheduled(fixedDelay = 500)
    void export() {
        if (exports.poll() instanceof Runnable export) {
            export.run();
        }
    }

    @Scheduled(fixedDelay = 500)
    void heartbeat() {
        // It only has to be on time.
    }
}
