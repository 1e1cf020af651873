package dev.coppice.autoconfigure.jdbc.pool;

import dev.coppice.spi.Caller;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The open loans of one pool. It takes no lock, and is as long to search as the pool has ever been busy. */
final class Loans {

    /** Further loans go unrecorded, so that connections which are never closed take no more memory than this. */
    private static final int SLOTS = 1024;

    private final AtomicReferenceArray<@Nullable Loan> slots = new AtomicReferenceArray<>(SLOTS);
    /** The slots from here on have never been used. */
    private final AtomicInteger used = new AtomicInteger();

    private final AtomicInteger withoutPermit = new AtomicInteger();
    /** Returns how many have no permit of a gate, as those from before it was opened do not. */
    int withoutPermit() {
        return withoutPermit.get();
    }

    void add(Loan loan) {
        for (int slot = 0; slot < SLOTS; slot++) {
            loan.slot = slot;
            if (slots.get(slot) == null && slots.compareAndSet(slot, null, loan)) {
                if (!loan.isGated()) {
                    withoutPermit.incrementAndGet();
                }
                if (slot >= used.get()) {
                    used.accumulateAndGet(slot + 1, Math::max);
                }
                return;
            }
        }
    }

    void remove(Loan loan) {
        if (slots.compareAndSet(loan.slot, loan, null) && !loan.isGated()) {
            withoutPermit.decrementAndGet();
        }
    }

    boolean isEmpty() {
        return IntStream.range(0, used.get()).allMatch(slot -> slots.get(slot) == null);
    }

    void endClosed() throws SQLException {
        for (int slot = used.get() - 1; slot >= 0; slot--) {
            if (slots.get(slot) instanceof Loan loan) {
                loan.endIfClosed();
            }
        }
    }

    /** Returns what the calling thread and the caller's ancestors hold, or null if they hold nothing. */
    @Nullable Held heldBy(@Nullable Caller caller) {
        Thread self = Thread.currentThread();
        List<Thread> ancestors = caller == null ? List.of() : caller.ancestors();
        boolean any = false;
        boolean inView = false;
        int own = 0;
        for (int slot = used.get() - 1; slot >= 0; slot--) {
            if (slots.get(slot) instanceof Loan loan && (loan.borrower == self || ancestors.contains(loan.borrower))) {
                any = true;
                inView |= loan.inView;
                own += loan.borrower == self ? 1 : 0;
            }
        }
        return any ? new Held(own, inView, System.nanoTime()) : null;
    }

    /**
     * What a borrower already holds as it asks for another connection.
     *
     * @param own how many its own thread holds; if none, an ancestor holds one
     * @param inView whether open-in-view keeps one of them
     * @param askedAt when it asked
     */
    record Held(int own, boolean inView, long askedAt) {

        Duration waited() {
            return Duration.ofNanos(System.nanoTime() - askedAt);
        }
    }
}
