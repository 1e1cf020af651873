package dev.coppice.autoconfigure.jdbc;

import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Extensions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Finds the tasks that wait, or lately waited, for a connection while an ancestor holds one. */
final class NestedWaits {

    private static final boolean SPRING_ORM = ClassUtils.isPresent(
            "org.springframework.orm.jpa.EntityManagerHolder", NestedWaits.class.getClassLoader());
    private static final int LISTED = 10;

    /** A wait that has ended was trouble if it took this long: with a connection, or without one. */
    private static final Duration LATE = Duration.ofSeconds(1);
    private static final Duration IN_VAIN = Duration.ofMillis(50);

    /** What each thread has borrowed, in stripes. They are weak, as a connection may never be given back. */
    private static final List<Map<Thread, Loans>> HELD =
            Stream.generate(() -> Collections.synchronizedMap(new WeakHashMap<Thread, Loans>())).limit(64).toList();

    private NestedWaits() {}

    private static Map<Thread, Loans> stripeOf(Thread thread) {
        return HELD.get(Math.floorMod(thread.threadId(), HELD.size()));
    }

    static void countBorrowed(Thread borrower) {
        stripeOf(borrower).merge(borrower, new Loans(1, SPRING_ORM && OpenInView.keepsTheConnection()),
                (held, added) -> new Loans(held.count + 1, held.inView || added.inView));
    }

    static void countReturned(Thread borrower) {
        stripeOf(borrower).computeIfPresent(
                borrower, (_, held) -> held.count == 1 ? null : new Loans(held.count - 1, held.inView));
    }

    /** Waits come and go with their deadlines, so one that has ended keeps the finding up. */
    static void noteEnded(Caller caller, Duration waited, boolean served) {
        if (waited.compareTo(served ? LATE : IN_VAIN) > 0 && heldAbove(caller) instanceof Loans held) {
            caller.report(finding(caller.path(), "It waited " + waited.toMillis() + " ms" + (served ? "" : " in vain")
                    + " for a database connection while an ancestor held one", held));
        }
    }

    /** One finding for each path at which tasks have waited for longer than a sample period. */
    static List<Finding> findings(Extensions runtime) {
        if (HELD.stream().allMatch(Map::isEmpty)) {
            return List.of();
        }
        Duration patience = runtime.samplePeriod();
        Map<String, List<Loans>> byPath = new LinkedHashMap<>();
        for (Caller caller : runtime.callersInLeaves()) {
            if (caller.leaf() instanceof PoolWait wait && wait.age().compareTo(patience) > 0
                    && heldAbove(caller) instanceof Loans held) {
                byPath.computeIfAbsent(caller.path(), _ -> new ArrayList<>()).add(held);
            }
        }
        return byPath.entrySet().stream().limit(LISTED).map(group -> finding(group.getKey(),
                group.getValue().size() + (group.getValue().size() == 1 ? " is" : " are")
                        + " waiting for a database connection while an ancestor holds one",
                group.getValue().getFirst())).toList();
    }

    private static @Nullable Loans heldAbove(Caller caller) {
        return caller.ancestors().stream().map(above -> stripeOf(above).get(above)).filter(Objects::nonNull)
                .max(Comparator.comparing(Loans::inView)).orElse(null);
    }

    private static Finding finding(String path, String evidence, Loans held) {
        return new Finding(Finding.Type.NESTED_CONNECTION_WAIT, path,
                evidence + (held.inView ? ", which open-in-view keeps until the request ends." : "."),
                "Enough such parents deadlock the pool. " + (held.inView
                        ? "Set spring.jpa.open-in-view=false, and fan out outside any transaction."
                        : "Fan out before or after the transaction, not inside it."));
    }

    private record Loans(int count, boolean inView) {}

    /** Apart, because Spring's transactions are optional. */
    private static final class OpenInView {

        /** A transaction borrows before it binds an entity manager of its own, or else is active by then. */
        static boolean keepsTheConnection() {
            return !TransactionSynchronizationManager.isSynchronizationActive()
                    && TransactionSynchronizationManager.getResourceMap().values().stream()
                            .map(resource -> resource.getClass().getSimpleName())
                            .anyMatch(type -> type.equals("EntityManagerHolder") || type.equals("SessionHolder"));
        }
    }
}
