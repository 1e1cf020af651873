package dev.coppice.test;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.DeadlineExceededException;
import dev.coppice.channel.ChannelClosedException;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.Bodies;
import dev.coppice.internal.util.Causes;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link CancelRun}: runs each body as a scope, and looks at what it has left behind. */
final class Attempts implements CancelRun {

    private static final boolean SPRING_TX =
            Fixtures.isPresent("org.springframework.transaction.support.TransactionSynchronizationManager");
    private static final String NAME = "attempt";
    private static final String IN_A_TRANSACTION = "The test's own @Transactional hides commits: the code joins that "
            + "transaction, so nothing that it writes is committed or rolled back. Remove it, and reset the data in "
            + "@BeforeEach.";
    /** What a cancellation, its interrupt or a hook comes out as. A cancelled task may also close its channel. */
    private static final List<Class<? extends Exception>> REPORTS = List.of(
            CancellationException.class, InterruptedException.class, InterruptedIOException.class,
            ClosedChannelException.class, SocketException.class, ChannelClosedException.class);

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
        try {
            return this.<X>runAsScope(found, body);
        } finally {
            nanos.addAndGet(System.nanoTime() - start);
            check.afterAttempt(before);
            running.set(false);
        }
    }

    private <X extends Throwable> boolean runAsScope(Fixtures.Found found, Action<X> body) throws X {
        AtomicReference<@Nullable Throwable> ofTheBody = new AtomicReference<>();
        boolean cutBefore = log.cutRoot() != null;
        try {
            return found.engine().<Boolean, X>scope(NAME, scope -> {
                try {
                    log.tasks.<X>runAttempt((Node) scope, found.isUnderTest(), body);
                    return true;
                } catch (Throwable thrown) {
                    ofTheBody.set(thrown);
                    throw thrown;
                }
            });
        } catch (Exception outcome) {
            Node root = cutBefore ? null : log.cutRoot();
            if (root != null && root.root().isRequest()) {
                return false; // Each client has its own exception for a 504.
            }
            if (root == null || !isTimeoutOf(root, outcome)) {
                throw outcome;
            }
            if (ofTheBody.get() instanceof Throwable thrown && !isTheCancellation(thrown)) {
                throw Bodies.<RuntimeException>rethrow(thrown);
            }
            return false;
        }
    }

    /** A shield's timeout can leave the scope too. */
    private static boolean isTimeoutOf(Node root, Exception outcome) {
        return outcome instanceof DeadlineExceededException && root.cancelReason() instanceof CancelReason reason
                && reason.isTimeoutOf(root) && Objects.equals(reason.asTimeout().getMessage(), outcome.getMessage());
    }

    private boolean isTheCancellation(Throwable thrown) {
        return Causes.of(thrown).stream()
                .flatMap(cause -> Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed())))
                .anyMatch(each -> log.tasks.cameOutOfALeaf(each)
                        || REPORTS.stream().anyMatch(type -> type.isInstance(each)));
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
