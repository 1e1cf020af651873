package dev.coppice.snapshot;

import java.time.Duration;

/**
 * The blocking or the compute pool.
 *
 * @param threads the threads that it has
 * @param maxThreads the threads that it may have
 * @param active the threads that are running a job
 * @param queued the jobs that wait, including those whose submitter waits with them
 * @param queueCapacity how many may wait in the queue
 * @param completed the jobs that have run
 * @param totalWait the time that those spent waiting for a thread
 * @param totalRun the time that they spent on one
 * @param refused the jobs that were turned away
 */
public record PoolSnapshot(
        int threads,
        int maxThreads,
        int active,
        int queued,
        int queueCapacity,
        long completed,
        Duration totalWait,
        Duration totalRun,
        long refused) {}
