package dev.coppice.autoconfigure.async;

import java.util.concurrent.Semaphore;
import org.springframework.boot.autoconfigure.task.TaskExecutionProperties;
import org.springframework.core.task.TaskRejectedException;

/** What {@code spring.task.execution.pool.*} allowed: how many jobs run at once, and how many are accepted. */
record PoolBounds(int threads, Semaphore running, Semaphore accepted) {

    /** A thread pool grows past its core size only when its queue is full, so never with an unbounded one. */
    static PoolBounds of(TaskExecutionProperties.Pool pool) {
        int threads = pool.getQueueCapacity() == Integer.MAX_VALUE ? pool.getCoreSize() : pool.getMaxSize();
        int jobs = Math.clamp((long) threads + pool.getQueueCapacity(), 1, Integer.MAX_VALUE);
        return new PoolBounds(Math.max(1, threads), new Semaphore(Math.max(1, threads), true), new Semaphore(jobs));
    }

    /** Returns what gives the place back. */
    Runnable accept() {
        if (!accepted.tryAcquire()) {
            throw new TaskRejectedException("applicationTaskExecutor is full. "
                    + "Raise spring.task.execution.pool.max-size or queue-capacity.");
        }
        return accepted::release;
    }

    void runInTurn(Runnable job) throws InterruptedException {
        running.acquire();
        try {
            job.run();
        } finally {
            running.release();
        }
    }
}
