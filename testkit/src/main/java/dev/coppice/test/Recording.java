package dev.coppice.test;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run without a cancellation has done.
 *
 * @param points in an order that does not depend on how tasks interleave
 * @param sampling says so if they are only some of its points
 * @param completed how many waits succeeded at each place
 * @param stacks the {@linkplain CallSites.Stack#hash stacks} at which it waited
 * @param cancelledTasks those that the code cancelled itself, such as a race's losers
 * @param nanos how long its attempts took
 */
record Recording(
        List<Point> points, @Nullable String sampling, Map<Place, Long> completed, Set<Integer> stacks,
        Set<String> cancelledTasks, long nanos) implements Serializable {

    static Recording of(WaitLog log, long nanos) {
        List<ObservedWait> waits = log.waits().stream().filter(ObservedWait::isRepeatable).toList();
        Set<String> workers = waits.stream().filter(wait -> wait.task.worker).map(wait -> wait.place.task())
                .collect(Collectors.toSet());
        // A task's places come in the order of its first visits. Among workers, that differs from run to run.
        Comparator<Place> order = Comparator.comparing(Place::task)
                .thenComparing((one, other) -> workers.contains(one.task()) ? Place.BY_LINE.compare(one, other) : 0);
        List<Point> points = groups(waits.stream().flatMap(ObservedWait::points), Point::place).entrySet().stream()
                .sorted(Map.Entry.comparingByKey(order))
                .flatMap(group -> group.getValue().stream()
                        .sorted(Comparator.comparingInt(Point::occurrence).thenComparing(Point::phase)))
                .toList();
        return new Recording(points, null,
                counts(waits.stream().filter(ObservedWait::hasSucceeded).map(wait -> wait.place)),
                log.waits().stream().map(wait -> requireNonNull(wait.stack).hash()).collect(Collectors.toSet()),
                log.tasks.cancelledByTheCode(), nanos);
    }

    /**
     * Says how often each of two runs came to a place, wherever that differs. A task that timed out in one is left out.
     */
    List<String> differencesFrom(Recording second) {
        Map<Point, Long> ours = visitsOutside(second.cancelledTasks);
        Map<Point, Long> theirs = second.visitsOutside(cancelledTasks);
        return Stream.concat(ours.keySet().stream(), theirs.keySet().stream())
                .filter(point -> !Objects.equals(ours.get(point), theirs.get(point)))
                .map(point -> point.place() + ": " + ours.getOrDefault(point, 0L) + " time(s) in the first run, and "
                        + theirs.getOrDefault(point, 0L) + " in the second")
                .distinct().toList();
    }

    /** Returns how many fewer waits have succeeded in another run, at each place where that is so. */
    Map<Place, Long> missingFrom(WaitLog other) {
        Map<Place, Long> missing = new LinkedHashMap<>(completed);
        other.waits().stream().filter(ObservedWait::hasSucceeded).forEach(
                wait -> missing.computeIfPresent(wait.place, (_, count) -> count == 1 ? null : count - 1));
        return missing;
    }

    private Map<Point, Long> visitsOutside(Set<String> tasks) {
        return counts(points.stream().filter(point -> !point.shared() && !tasks.contains(point.place().task()))
                .map(point -> new Point(point.place(), 1, point.phase(), false)));
    }

    /**
     * Keeps at most as many points as the test asks for. The lines take turns, so that a long loop crowds none out, and
     * each starts with its first and its last occurrence.
     */
    Recording sample(CancelEverywhere settings) {
        Random random = new Random(settings.seed());
        List<Iterator<Point>> lines = groups(points.stream(), point -> List.of(point.place().anywhere(), point.phase()))
                .values().stream().map(line -> shuffled(line, random).iterator()).toList();
        int wanted = Math.max(settings.maxPoints(), lines.size());
        if (points.size() <= wanted) {
            return this;
        }
        Set<Point> kept = new HashSet<>();
        for (int turn = 0; kept.size() < wanted; turn++) {
            Iterator<Point> line = lines.get(turn % lines.size());
            if (line.hasNext()) {
                kept.add(line.next());
            }
        }
        return new Recording(points.stream().filter(kept::contains).toList(),
                "sampled: " + wanted + " of " + points.size() + " points, seed " + settings.seed(),
                completed, stacks, cancelledTasks, nanos);
    }

    private static List<Point> shuffled(List<Point> line, Random random) {
        List<Point> order = new ArrayList<>(line);
        if (order.size() > 2) {
            Collections.swap(order, 1, order.size() - 1);
            Collections.shuffle(order.subList(2, order.size()), random);
        }
        return order;
    }

    static <T, K> Map<K, List<T>> groups(Stream<T> items, Function<T, K> key) {
        return items.collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }

    static <T> Map<T, Long> counts(Stream<T> items) {
        return items.collect(Collectors.groupingBy(item -> item, LinkedHashMap::new, Collectors.counting()));
    }
}
