package dev.coppice.test;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.DeadlineExceededException;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.Bodies;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link CancelRun}: runs each body as a scope, and looks at what it has left behind. */
final class Attempts implements CancelRun {

    private static final boolean SPRING_TX =
            Fixtures.isPresent("org.springframework.transaction.support.TransactionSynchronizationManager");
    private static final String NAME = "attempt";
    private static final String IN_A_TRANSACTION = "The test's own @Transactional hides commits: the code joins that "
            + "transaction, so nothing that it writes is committed or rolled back. Remove it, and reset the data in "
            + "@BeforeEach.";

    final WaitLog log;
    private final Supplier<Fixtures.Found> runtime;
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile @Nullable LeakCheck leaks;
    private final AtomicLong nanos = new AtomicLong();

    Attempts(Supplier<Fixtures.Found> runtime, WaitLog log) {
        this.runtime = runtime;
        this.log = log;
    }

    @Override
    public <X extends Throwable> boolean attempt(Action<X> body) throws X {
        requireNonNull(body, "body");
        Fixtures.Found found = runtime.get();
        if (!running.compareAndSet(false, true)) {
            throw new IllegalStateException("An attempt is running already. They may follow each other, but not nest.");
        }
        LeakCheck check = leaks instanceof LeakCheck begun ? begun : new LeakCheck(found.engine(), log);
        leaks = check;
        SpringTransactions before = SPRING_TX ? SpringTransactions.ofThisThread() : null;
        boolean inTransaction = before != null && before.active();
        if (inTransaction) {
            log.warn(IN_A_TRANSACTION);
        }
        log.start(!inTransaction);
        long start = System.nanoTime();
        boolean finished = false;
        try {
            finished = this.<X>runAsScope(found, body);
            return finished;
        } finally {
            nanos.addAndGet(System.nanoTime() - start);
            check.afterAttempt(before, finished);
            running.set(false);
        }
    }

    private <X extends Throwable> boolean runAsScope(Fixtures.Found found, Action<X> body) throws X {
        boolean cutBefore = log.cutRoot() != null;
        try {
            found.engine().<X>runScope(NAME, scope -> log.tasks.<X>runAttempt((Node) scope, found.isUnderTest(), body));
            return true;
        } catch (Exception outcome) {
            Node root = cutBefore ? null : log.cutRoot();
            if (root != null && root.root().isRequest() && Failures.isOfAClient(outcome)) {
                return false;
            }
            if (root == null || !isTimeoutOf(root, outcome)) {
                throw outcome;
            }
            if (Failures.suppressedBy(outcome).orElse(null) instanceof Throwable other) {
                throw Bodies.<RuntimeException>rethrow(other);
            }
            return false;
        }
    }

    /** A shield's timeout can leave the scope too. */
    private static boolean isTimeoutOf(Node root, Exception outcome) {
        return outcome instanceof DeadlineExceededException && root.cancelReason() instanceof CancelReason reason
                && reason.isTimeoutOf(root) && Objects.equals(reason.asTimeout().getMessage(), outcome.getMessage());
    }

    /** Returns how long the bodies took. */
    long nanos() {
        return nanos.get();
    }

    /** The test and its {@code @AfterEach} methods have ended. */
    void finish() {
        try {
            if (leaks instanceof LeakCheck check) {
                check.afterTest();
            }
        } finally {
            log.stop();
        }
    }
}
