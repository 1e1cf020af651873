package dev.coppice.autoconfigure.jdbc.pool;

import dev.coppice.CancelCause;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Extensions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the tasks that wait, or recently waited, for a connection while they or their ancestors hold one. */
final class NestedWaits {

    private static final int LISTED = 10;

    /** A wait that has ended was trouble if it took this long: with a connection, or without one. */
    private static final Duration LATE = Duration.ofSeconds(1);
    private static final Duration IN_VAIN = Duration.ofMillis(50);

    private NestedWaits() {}

    /** Waits come and go with their deadlines, so one that has ended keeps the finding up. */
    static void noteEnded(Caller caller, Loans.Held held, boolean served) {
        Duration waited = held.waited();
        if (waited.compareTo(served ? LATE : IN_VAIN) > 0
                && (served || !(caller.cancellation() instanceof Cancellation cut)
                        || cut.cause() == CancelCause.DEADLINE)) {
            caller.report(finding(caller.path(), "It waited " + waited.toMillis() + " ms" + (served ? "" : " in vain")
                    + " for a database connection while " + holder(held) + " held one", held));
        }
    }

    /** The pool was full, and only the connection that is kept back has prevented a long wait. */
    static void noteReserveUsed(Caller caller, Loans.Held held) {
        caller.report(finding(caller.path(), "Shedding keeps a connection of the full pool for it, because it borrows "
                + "while " + holder(held) + " holds one", held));
    }

    /** Returns one finding for each path at which tasks have waited for longer than a sample period. */
    static List<Finding> findings(Extensions runtime) {
        Duration patience = runtime.diagnostics().samplePeriod();
        Map<String, List<Loans.Held>> byPath = new LinkedHashMap<>();
        for (Caller caller : runtime.diagnostics().callersInLeaves()) {
            if (caller.leaf() instanceof PoolWait wait && wait.held instanceof Loans.Held held
                    && held.waited().compareTo(patience) > 0) {
                byPath.computeIfAbsent(caller.path(), _ -> new ArrayList<>()).add(held);
            }
        }
        return byPath.entrySet().stream().limit(LISTED).map(group -> {
            List<Loans.Held> waits = group.getValue();
            return finding(group.getKey(), waits.size() + (waits.size() == 1 ? " is" : " are")
                    + " waiting for a database connection while " + holder(waits.getFirst()) + " holds one",
                    waits.getFirst());
        }).toList();
    }

    private static String holder(Loans.Held held) {
        return held.own() > 0 ? "the same thread" : "an ancestor";
    }

    private static Finding finding(String path, String evidence, Loans.Held held) {
        return new Finding(Finding.Type.NESTED_CONNECTION_WAIT, path,
                evidence + (held.inView() ? ", which open-in-view keeps until the request ends." : "."), remedy(held));
    }

    private static String remedy(Loans.Held held) {
        if (held.own() > 0) {
            return "Enough such callers deadlock the pool, unless coppice.web.shedding.enabled keeps a connection for "
                    + "them. " + (held.inView() ? "Set spring.jpa.open-in-view=false. " : "")
                    + "Run a REQUIRES_NEW transaction before or after the outer one, or give it a pool of its own.";
        }
        return "Enough such parents deadlock the pool. " + (held.inView()
                ? "Set spring.jpa.open-in-view=false, and fan out outside any transaction."
                : "Fan out before or after the transaction, not inside it.");
    }
}
