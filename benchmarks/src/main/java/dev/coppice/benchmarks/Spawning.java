package dev.coppice.benchmarks;

import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Starting, switching and joining tasks. JMH's own thread is a platform thread, outside every scheduler. */
public class Spawning extends Workload {
    private static final int ROUNDS = 200;
    private static final int MANY = 10_000;
    private static final Contender.IndexedWork TRIVIAL = index -> index;

    @Param({"coppice", "jdk", "StructuredTaskScope", "executor"})
    public String contender = "";

    @Override
    String contender() {
        return contender;
    }

    private long fanOutRepeatedly() throws Exception {
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            sum += subject.fanOut(8, TRIVIAL);
        }
        return sum;
    }

    @Benchmark
    @OperationsPerInvocation(ROUNDS)
    @Row(name = "Fan out 8 and join, one caller: a task", goal = 1.5, onJdk = 0.8)
    public long fanOutFromATask() throws Exception {
        return subject.fanOut(1, _ -> fanOutRepeatedly());
    }

    @Benchmark
    @Row(name = "Fan out 8 and join, one caller: a platform thread", goal = 1.5)
    public long fanOutFromAThread() throws Exception {
        return subject.fanOut(8, TRIVIAL);
    }

    /** As from a request on Tomcat's virtual threads. */
    @Benchmark
    @OperationsPerInvocation(ROUNDS)
    @Row(name = "Fan out 8 and join, one caller: a JDK virtual thread", goal = 1.5)
    public long fanOutFromAVirtualThread() throws Exception {
        FutureTask<Long> request = new FutureTask<>(this::fanOutRepeatedly);
        Thread.startVirtualThread(request);
        return request.get();
    }

    @Benchmark
    @OperationsPerInvocation(64 * ROUNDS)
    @Row(name = "Fan out 8 and join, 64 callers", goal = 1.1, onJdk = 0.8)
    public long fanOutFromMany() throws Exception {
        return subject.fanOut(64, _ -> fanOutRepeatedly());
    }

    @Benchmark
    @Row(name = "Spawn 10,000 from a task", goal = 1.1, onJdk = 0.8)
    public long spawnFromATask() throws Exception {
        return subject.fanOut(1, _ -> subject.fanOut(MANY, TRIVIAL));
    }

    @Benchmark
    @Row(name = "Spawn 10,000 from outside", goal = 1.2)
    public long spawnFromOutside() throws Exception {
        return subject.fanOut(MANY, TRIVIAL);
    }

    @Benchmark
    @Row(name = "A chain of 1,000 spawns", goal = 4)
    public void spawnInAChain() throws Exception {
        subject.chain(1000);
    }

    @Benchmark
    @Row(name = "200 tasks that yield 100 times", goal = 1.2)
    public long yielding() throws Exception {
        return subject.fanOut(200, index -> {
            for (int turn = 0; turn < 100; turn++) {
                subject.yieldNow();
            }
            return index;
        });
    }

    @Benchmark
    @Row(name = "10,000 tasks that sleep 1 ms", goal = 1, onJdk = 0.9)
    public long sleeping() throws Exception {
        Duration nap = Duration.ofMillis(1);
        return subject.fanOut(MANY, index -> {
            subject.sleep(nap);
            return index;
        });
    }
}
