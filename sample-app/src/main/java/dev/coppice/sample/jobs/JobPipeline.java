package dev.coppice.sample.jobs;

import dev.coppice.OverloadedException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.channel.Sender;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** A bounded channel and its supervised workers. Every job that was accepted is done before the process exits. */
@Component
class JobPipeline {
    private static final Logger LOG = LoggerFactory.getLogger(JobPipeline.class);
    private static final int CAPACITY = 32;
    private static final int WORKERS = 2;
    private static final Duration WORK = Duration.ofMillis(100);

    private final Channel<Long> queue;
    private final Sender<Long> intake;
    private final AtomicLong ids = new AtomicLong();
    private final AtomicLong done = new AtomicLong();

    JobPipeline(TaskRuntime runtime) {
        queue = runtime.channel("jobs", CAPACITY, Overflow.REFUSE);
        intake = queue.sender();
        // Closing the last sender ends the channel, but only after what is buffered.
        runtime.shutdownToken().onCancel(intake::close);
        for (int worker = 0; worker < WORKERS; worker++) {
            runtime.supervise("job-worker-" + worker, _ -> work());
        }
    }

    /** Throws {@link OverloadedException}, which is answered with 503, if the queue is full. */
    long submit() {
        long id = ids.incrementAndGet();
        intake.send(id);
        return id;
    }

    private void work() {
        for (Optional<Long> job = queue.receive(); job.isPresent(); job = queue.receive()) {
            Tasks.sleep(WORK);
            done.incrementAndGet();
            LOG.info("Job {} is done.", job.get());
        }
    }

    Progress progress() {
        return new Progress(queue.size(), done.get());
    }

    record Progress(int queued, long done) {}
}
