package dev.coppice.benchmarks;

import dev.coppice.Limit;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** A limit against Resilience4j's bulkhead, both fair and with 8 permits. Times are for one call. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class Limiting extends Workload {
    private static final int CALLS = 1000;

    @Param({"coppice", "jdk", "Bulkhead"})
    public String contender = "";

    private Consumer<Runnable> limited;

    @Override
    String contender() {
        return contender;
    }

    @Override
    void prepare() {
        if (subject instanceof Contender.Coppice ours) {
            Limit limit = ours.runtime.limit("limit");
            limited = call -> limit.run(call::run);
        } else {
            limited = Bulkhead.of("limit", BulkheadConfig.custom().maxConcurrentCalls(Contender.Coppice.PERMITS)
                    .maxWaitDuration(Duration.ofSeconds(5)).build())::executeRunnable;
        }
    }

    @Benchmark
    @OperationsPerInvocation(100 * CALLS)
    @Row(name = "`Limit`, one caller")
    public long alone() throws Exception {
        return call(subject, limited, 1, 100 * CALLS, () -> {});
    }

    @Benchmark
    @OperationsPerInvocation(64 * CALLS)
    @Row(name = "`Limit`, 64 callers that yield inside it")
    public long contended() throws Exception {
        return call(subject, limited, 64, CALLS, subject::yieldNow);
    }

    static long call(Contender subject, Consumer<Runnable> limited, int callers, int calls, Runnable body)
            throws Exception {
        return subject.fanOut(callers, caller -> {
            for (int call = 0; call < calls; call++) {
                limited.accept(body);
            }
            return caller;
        });
    }
}
