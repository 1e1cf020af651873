package dev.coppice;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.EngineBuilder;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Grows trees from seeds, with failures, deadlines, cancellations, shields, pools and limits, and checks the rules. */
class RandomTreesTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit(RandomTree.LIMIT, 3, 4, ofMillis(2)).blockingPool(3, 4, WhenFull.REFUSE);
    }

    @Test
    void everyTreeKeepsTheRules() {
        Set<String> outcomes = ConcurrentHashMap.newKeySet();
        runtime.runScope("trees", scope -> IntStream.range(0, 8).forEach(lane -> scope.spawn("lane", () -> {
            for (int seed = lane; seed < 4000; seed += 8) {
                outcomes.add(new RandomTree(runtime, seed, false).growAndCheck());
            }
        })));
        assertThat(outcomes).contains("success", "Planned", "DeadlineExceededException");
        assertThat(runtime.snapshot().tasks().live()).isZero();
    }
}
