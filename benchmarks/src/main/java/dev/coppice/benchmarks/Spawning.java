package dev.coppice.benchmarks;

import java.time.Duration;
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
    @Row(name = "Fan out 8 and join, one caller: a task")
    public long fanOutFromATask() throws Exception {
        return subject.fanOut(1, _ -> fanOutRepeatedly());
    }

    @Benchmark
    @Row(name = "Fan out 8 and join, one caller: a platform thread")
    public long fanOutFromAThread() throws Exception {
        return subject.fanOut(8, TRIVIAL);
    }

    @Benchmark
    @OperationsPerInvocation(64 * ROUNDS)
    @Row(name = "Fan out 8 and join, 64 callers")
    public long fanOutFromMany() throws Exception {
        return subject.fanOut(64, _ -> fanOutRepeatedly());
    }

    @Benchmark
    @Row(name = "Spawn 10,000 from a task")
    public long spawnFromATask() throws Exception {
        return subject.fanOut(1, _ -> subject.fanOut(MANY, TRIVIAL));
    }

    @Benchmark
    @Row(name = "Spawn 10,000 from outside")
    public long spawnFromOutside() throws Exception {
        return subject.fanOut(MANY, TRIVIAL);
    }

    @Benchmark
    @Row(name = "A chain of 1,000 spawns")
    public void spawnInAChain() throws Exception {
        subject.chain(1000);
    }

    @Benchmark
    @Row(name = "200 tasks that yield 100 times")
    public long yielding() throws Exception {
        return subject.fanOut(200, index -> {
            for (int turn = 0; turn < 100; turn++) {
                subject.yieldNow();
            }
            return index;
        });
    }

    @Benchmark
    @Row(name = "10,000 tasks that sleep 1 ms")
    public long sleeping() throws Exception {
        Duration nap = Duration.ofMillis(1);
        return subject.fanOut(MANY, index -> {
            subject.sleep(nap);
            return index;
        });
    }
}
