package dev.coppice.benchmarks;

import java.time.Duration;
import java.util.concurrent.StructuredTaskScope;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** What a deadline costs when it does not fire. An executor has none. */
public class Deadlines extends Workload {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @Param({"coppice", "jdk", "StructuredTaskScope"})
    public String contender = "";

    @Override
    String contender() {
        return contender;
    }

    @Benchmark
    @Row(name = "Open and close a scope with a deadline")
    public Object openAndClose() throws InterruptedException {
        if (subject instanceof Contender.Coppice ours) {
            return ours.runtime.scope("scope", MINUTE, scope -> scope);
        }
        try (var scope = StructuredTaskScope.open(
                StructuredTaskScope.Joiner.awaitAllSuccessfulOrThrow(), settings -> settings.withTimeout(MINUTE))) {
            scope.join();
            return scope;
        }
    }
}
