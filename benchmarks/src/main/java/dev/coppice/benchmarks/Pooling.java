package dev.coppice.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** The blocking pool against a {@link ThreadPoolExecutor} with the same threads and queue. Times are for one job. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class Pooling extends Workload {
    private static final int BURST = Contender.Coppice.QUEUE;

    @Param({"coppice", "ThreadPoolExecutor"})
    public String contender = "";

    private ExecutorService pool;

    @Override
    String contender() {
        return contender;
    }

    @Override
    void prepare() {
        int threads = Contender.Coppice.THREADS;
        pool = subject instanceof Contender.Coppice ours ? ours.runtime.newBlockingExecutor()
                : new ThreadPoolExecutor(threads, threads, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(BURST),
                        Thread.ofPlatform().daemon().factory());
    }

    @Benchmark
    @Row(name = "Blocking pool, one job at a time")
    public int roundTrip() throws Exception {
        return pool.submit(() -> 1).get();
    }

    @Benchmark
    @OperationsPerInvocation(BURST)
    @Row(name = "Blocking pool, bursts of 1,000 empty jobs")
    public long burst() throws Exception {
        List<Future<Integer>> jobs = new ArrayList<>(BURST);
        for (int job = 0; job < BURST; job++) {
            jobs.add(pool.submit(() -> 1));
        }
        long sum = 0;
        for (Future<Integer> job : jobs) {
            sum += job.get();
        }
        return sum;
    }
}
