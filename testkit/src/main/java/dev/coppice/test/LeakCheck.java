package dev.coppice.test;

import static dev.coppice.test.Quiescence.awaitUntil;

import dev.coppice.Task;
import dev.coppice.internal.Engine;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.tree.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what one run's attempts have left behind. It also cleans that up, so that the next run fails only by itself.
 */
final class LeakCheck {

    /** For what is under way, or has been cancelled, to end. */
    private static final Duration TO_END = Duration.ofSeconds(2);
    /** For what only waits, as a job may for a moment, or other work does with a permit. */
    private static final Duration TO_WAKE = Duration.ofMillis(500);
    private static final Duration TO_ANSWER = Duration.ofSeconds(30);

    private final Engine engine;
    private final WaitLog log;
    private final Map<Bound, Integer> permitsBefore = new HashMap<>();

    LeakCheck(Engine engine, WaitLog log) {
        this.engine = engine;
        this.log = log;
        gates().forEach(gate -> permitsBefore.put(gate, gate.inUse()));
    }

    /** The permits of a pool belong to its tasks or connections, which are reported themselves. */
    private Stream<Bound> gates() {
        return engine.bounds().stream()
                .filter(gate -> gate.kind() == Bound.Kind.LIMIT || gate.kind() == Bound.Kind.ADMISSION);
    }

    /**
     * It comes before the test's own assertions, which would wait for an open transaction's locks.
     *
     * @param finished whether the body ran to its end, and so may have handed the test a result to close
     */
    void afterAttempt(@Nullable SpringTransactions before, boolean finished) {
        if (Thread.interrupted()) {
            log.add(Leftover.interruptFlag());
        }
        List<Node> requests = log.tasks.requests();
        awaitUntil(() -> requests.stream().noneMatch(ObservedTasks::isListed), TO_ANSWER);
        requests.stream().filter(ObservedTasks::isListed).forEach(request -> log.add(Leftover.request(request)));
        if (before != null && before.unbindLeftOpen()) {
            log.add(Leftover.transaction());
        }
        if (log.tasks.stillRunning().stream().noneMatch(task -> task.root != null)) {
            closeConnections(finished);
        }
    }

    void afterTest() {
        awaitUntil(() -> log.tasks.stillRunning().isEmpty(), TO_WAKE);
        Quiescence.await(engine.context(), () -> log.tasks.stillRunning().stream().map(task -> task.node).toList(),
                node -> !node.isCancelled() && !Quiescence.isInACall(node) && Quiescence.isAtRest(node), TO_END);
        List<ObservedTask> left = log.tasks.stillRunning();
        left.forEach(task -> log.add(Leftover.task(task)));
        if (left.stream().filter(task -> ((Task<?>) task.node).cancel()).count() > 0) {
            awaitUntil(() -> log.tasks.stillRunning().isEmpty(), TO_END);
        }
        closeConnections(false);
        gates().filter(gate -> !awaitUntil(() -> surplus(gate) <= 0, TO_WAKE))
                .forEach(gate -> log.add(Leftover.permits(surplus(gate), gate)));
    }

    private int surplus(Bound gate) {
        return gate.inUse() - permitsBefore.getOrDefault(gate, 0);
    }

    private void closeConnections(boolean onlyInTransactions) {
        for (WaitLog.Loan loan : log.takeLoans()) {
            if (!loan.isReleased().getAsBoolean() && loan.resource() instanceof Connection connection) {
                try {
                    close(loan, connection, onlyInTransactions);
                } catch (SQLException _) {
                    // The pool has evicted it.
                }
            }
        }
    }

    private void close(WaitLog.Loan loan, Connection connection, boolean onlyInATransaction) throws SQLException {
        boolean inTransaction = !connection.getAutoCommit();
        if (onlyInATransaction && !inTransaction) {
            log.add(loan);
            return;
        }
        log.add(Leftover.connection(loan.place(), inTransaction));
        try (connection) {
            if (inTransaction) {
                connection.rollback();
            }
        }
    }
}
