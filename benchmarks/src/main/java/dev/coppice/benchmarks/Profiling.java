package dev.coppice.benchmarks;

import dev.coppice.internal.report.Profiles;
import dev.coppice.internal.report.RootEnd;
import dev.coppice.internal.report.RuntimeListeners;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.BackgroundActions;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** What a profile adds to one root: all its bookkeeping, with its readings of the clock, from two threads at once. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(2)
@Threads(2)
public class Profiling {

    private static final String ROUTE = "GET /products/{id}";
    private static final String[] HOSTS = {"price:8080", "stock:8080"};

    @Param({"0", "8"})
    public int waits;

    private final Profiles profiles = new Profiles(new RuntimeListeners(new BackgroundActions()));

    @Benchmark
    public void root() {
        long began = System.nanoTime();
        TreeTime time = new TreeTime();
        for (int wait = 0; wait < waits; wait++) {
            time.begin("http", HOSTS[wait % HOSTS.length], System.nanoTime()).end(System.nanoTime());
        }
        long now = System.nanoTime();
        profiles.of("request", ROUTE).add(
                new RootEnd("request", ROUTE, RootEnd.Outcome.SUCCEEDED, true, now - began, now, time, null, null,
                        null));
    }
}
