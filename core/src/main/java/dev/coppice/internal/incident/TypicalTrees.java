package dev.coppice.internal.incident;

import dev.coppice.snapshot.TaskDump;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One slow tree of each sort that an incident has seen often. A sort is a name, an outcome and a main wait. */
final class TypicalTrees {

    private static final int SORTS = 50;
    private static final int SHOWN = 5;

    private final Map<List<Object>, Sort> sorts = new HashMap<>();
    private Instant seenUntil;

    TypicalTrees(Instant from) {
        this.seenUntil = from;
    }

    /** Takes in the last slow trees. Each sort keeps the median of the largest batch that it has had. */
    void update(List<TaskDump.Slow> last) {
        Instant from = seenUntil;
        List<TaskDump.Slow> fresh = last.stream().filter(tree -> tree.endedAt().isAfter(from)).toList();
        seenUntil = fresh.stream().map(TaskDump.Slow::endedAt).max(Comparator.naturalOrder()).orElse(from);
        fresh.stream().sorted(Comparator.comparing(TaskDump.Slow::duration))
                .collect(Collectors.groupingBy(TypicalTrees::sortOf)).forEach((key, batch) -> {
                    if (sorts.size() < SORTS || sorts.containsKey(key)) {
                        sorts.merge(key, new Sort(batch.get(batch.size() / 2), batch.size(), batch.size()), Sort::plus);
                    }
                });
    }

    private static List<Object> sortOf(TaskDump.Slow tree) {
        String mainWait = tree.waits().isEmpty() ? "" : tree.waits().getFirst().waitingFor();
        return List.of(tree.name(), tree.timedOut(), mainWait);
    }

    List<TaskDump.Slow> snapshot() {
        return sorts.values().stream().sorted(Comparator.comparingLong(Sort::seen).reversed()).limit(SHOWN)
                .map(sort -> Clipped.of(sort.example)).toList();
    }

    private record Sort(TaskDump.Slow example, int batch, long seen) {
        Sort plus(Sort next) {
            return new Sort(next.batch > batch ? next.example : example, Math.max(batch, next.batch), seen + next.seen);
        }
    }
}
