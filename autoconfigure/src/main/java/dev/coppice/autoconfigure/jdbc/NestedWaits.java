package dev.coppice.autoconfigure.jdbc;

import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Extensions;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the tasks that wait for a connection while an ancestor holds one. */
final class NestedWaits {

    private static final int LISTED = 10;
    /** How many connections each thread has, in stripes. They are weak, as a connection may never be given back. */
    private static final List<Map<Thread, Integer>> HELD =
            Stream.generate(() -> Collections.synchronizedMap(new WeakHashMap<Thread, Integer>())).limit(64).toList();

    private NestedWaits() {}

    private static Map<Thread, Integer> stripeOf(Thread thread) {
        return HELD.get(Math.floorMod(thread.threadId(), HELD.size()));
    }

    static void countBorrowed(Thread borrower) {
        stripeOf(borrower).merge(borrower, 1, Integer::sum);
    }

    static void countReturned(Thread borrower) {
        stripeOf(borrower).computeIfPresent(borrower, (_, count) -> count == 1 ? null : count - 1);
    }

    /** One finding for each path at which tasks have waited for longer than a sample period. */
    static List<Finding> findings(Extensions runtime) {
        if (HELD.stream().allMatch(Map::isEmpty)) {
            return List.of();
        }
        Duration patience = runtime.samplePeriod();
        return runtime.callersInLeaves().stream()
                .filter(caller -> caller.leaf() instanceof PoolWait wait && wait.age().compareTo(patience) > 0
                        && caller.ancestors().stream().anyMatch(above -> stripeOf(above).containsKey(above)))
                .collect(Collectors.groupingBy(Caller::path, LinkedHashMap::new, Collectors.counting()))
                .entrySet().stream().limit(LISTED)
                .map(group -> new Finding(
                        Finding.Type.NESTED_CONNECTION_WAIT,
                        group.getKey(),
                        group.getValue() + (group.getValue() == 1 ? " is" : " are")
                                + " waiting for a database connection while an ancestor holds one.",
                        "Enough such parents deadlock the pool. Fan out before or after the transaction, not inside "
                                + "it."))
                .toList();
    }
}
