package dev.coppice.internal.report;

import dev.coppice.snapshot.Finding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts findings in the order in which they are read: each cause, and then its consequences. */
public final class CausalOrder {

    private CausalOrder() {}

    /** Keeps the given order otherwise. A finding loses a cause that is absent, or that closes a cycle. */
    public static List<Finding> of(Collection<Finding> findings) {
        Set<Finding.Id> present = findings.stream().map(Finding::id).collect(Collectors.toSet());
        Set<Finding> left = new LinkedHashSet<>(findings);
        List<Finding> ordered = new ArrayList<>();
        while (!left.isEmpty()) {
            Finding first = left.stream().filter(each -> !present.contains(each.causedBy())).findFirst()
                    .orElseGet(() -> left.iterator().next());
            left.remove(first);
            add(first.withCause(null), left, ordered);
        }
        return List.copyOf(ordered);
    }

    private static void add(Finding cause, Set<Finding> left, List<Finding> ordered) {
        ordered.add(cause);
        for (Finding each : List.copyOf(left)) {
            if (cause.id().equals(each.causedBy()) && left.remove(each)) {
                add(each, left, ordered);
            }
        }
    }
}
