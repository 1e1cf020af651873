package dev.coppice.autoconfigure.messaging;

import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.spi.Caller;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What the listeners of these tests do, and what they saw. */
class Work {
    /** A query that only a cancellation ends. */
    static final String SLOW = "slow";
    /** The same, in a listener that catches everything and sets its interrupt flag. */
    static final String SWALLOWED = "swallowed";

    // These take longer than any deadline, and succeed without one. They differ in what they do when they are cut.
    static final String LONG = "long";
    static final String RESTORES_THE_FLAG = "long, and restores the flag";
    static final String CATCHES_ALL = "long, and catches every exception";
    /** Its deadline passes after its commit, where nothing can be cut. */
    static final String LATE = "late";
    /** The query of {@link #SLOW} in a job, whose failure the listener ignores. */
    static final String AWAITS_A_JOB = "awaits a job";
    /** It lasts until a shutdown's drain is over, and then needs a job. */
    static final String OUTLASTS_THE_DRAIN = "outlasts the drain";
    final List<String> begun = new CopyOnWriteArrayList<>();
    final List<String> handled = new CopyOnWriteArrayList<>();
    final Set<String> paths = ConcurrentHashMap.newKeySet();
    final Set<Optional<Duration>> deadlines = ConcurrentHashMap.newKeySet();
    /** What the application's error handlers and recoverers were given. */
    final List<Throwable> errors = new CopyOnWriteArrayList<>();
    volatile boolean sawAnInterrupt;

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    TaskRuntime runtime;
    @Value("${healed:false}")
    boolean healed;

    void handle(String message) {
        sawAnInterrupt |= Thread.currentThread().isInterrupted();
        paths.add(Support.path());
        deadlines.add(Tasks.remaining());
        begun.add(message);
        if (healed || workOn(message)) {
            handled.add(message);
        }
    }

    private boolean workOn(String message) {
        boolean hasADeadline = Tasks.remaining().isPresent();
        try {
            switch (message) {
                case SLOW, SWALLOWED -> jdbc.execute("select pg_sleep(30)");
                case LONG, CATCHES_ALL -> jdbc.execute(hasADeadline ? "select pg_sleep(30)" : "select 1");
                case RESTORES_THE_FLAG -> Thread.sleep(hasADeadline ? 30_000 : 0);
                case LATE -> new TransactionTemplate(new JdbcTransactionManager(jdbc.getDataSource()))
                        .executeWithoutResult(_ -> commitAndOutlast(hasADeadline));
                case AWAITS_A_JOB -> {
                    return runtime.spawnRoot("job", () -> jdbc.update("select pg_sleep(30)") > 0).toCompletableFuture()
                            .exceptionally(_ -> false).join();
                }
                case OUTLASTS_THE_DRAIN -> {
                    Support.eventually(() -> runtime.snapshot().state() == RuntimeSnapshot.State.CANCELLING);
                    runtime.spawnRoot("job", () -> jdbc.queryForObject("select 1", int.class)).join();
                }
                default -> { }
            }
            return true;
        } catch (InterruptedException cancelled) {
            Thread.currentThread().interrupt();
            return false;
        } catch (RuntimeException cancelled) {
            if (!message.equals(CATCHES_ALL)) {
                Thread.currentThread().interrupt();
            }
            if (message.equals(SWALLOWED) || message.equals(CATCHES_ALL)) {
                return false;
            }
            throw cancelled;
        }
    }

    private void commitAndOutlast(boolean hasADeadline) {
        jdbc.execute("select 1");
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                Support.eventually(() -> !hasADeadline || Caller.current().pendingCancellation() != null);
            }
        });
    }

    void fail(Throwable error) {
        sawAnInterrupt |= Thread.currentThread().isInterrupted();
        errors.add(error);
    }

    @EnableAutoConfiguration
    static class Application {}
}
