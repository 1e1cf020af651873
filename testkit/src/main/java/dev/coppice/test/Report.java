package dev.coppice.test;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Log;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The words of a failure. */
final class Report {

    private static final int LISTED = 15;
    private static final int SUBJECT_LENGTH = 100;
    private static final Set<CancelPoint.Kind> CALLS = EnumSet.of(CancelPoint.Kind.HTTP, CancelPoint.Kind.GRPC,
            CancelPoint.Kind.REDIS, CancelPoint.Kind.MONGODB, CancelPoint.Kind.BROKER, CancelPoint.Kind.LEAF);

    private final StringBuilder text = new StringBuilder();

    private Report(String headline) {
        text.append(headline);
    }

    static String uncancelled(List<Leftover> left) {
        return new Report("The test leaves something behind even when it is not cancelled.")
                .list("Left behind", left.stream().map(Leftover::what))
                .list("To fix it", left.stream().map(Leftover::fix)).toString();
    }

    static String unstable(List<String> differences) {
        return new Report("The test's points differ from run to run, so it cannot be cancelled at each of them.")
                .list("Differences", differences.stream())
                .list("To fix it", Stream.of(
                        "Start each run from the same state. Reset data before the attempt, and call code that does "
                        + "more on its first use, such as fetching a token, once beforehand.",
                        "Keep the time, random values and the order of other threads from deciding what the code does, "
                        + "or what its tasks are named.",
                        "If you ran this point alone after changing the code, run the whole method again."))
                .toString();
    }

    /** Explains {@code failure}, or what is {@code left}, in a run that has come to its point. */
    static String cancelled(Cut cut, WaitLog log, List<Leftover> left, @Nullable Throwable failure, String command) {
        Cut.Reached reached = requireNonNull(cut.reached());
        List<ObservedWait> done = log.waits().stream().filter(ObservedWait::hasSucceeded).toList();
        Report report = new Report((reached.top().root().isRequest() ? "The request's deadline passed " : "Cancelled ")
                + cut.point + subject(reached.subject()) + Log.format(reached.stack()));
        if (cut.root() == null) {
            report.text.append("\nThe request is all or nothing, and was left to finish.");
        }
        return report
                .list("Failure", failure == null ? Stream.empty() : Stream.of(describe(failure)))
                .list("Left behind", left.stream().map(Leftover::what))
                .list("Done by then", steps(done.stream().filter(wait -> !wait.endedAfterTheCut())))
                .list("Done afterwards", steps(done.stream().filter(ObservedWait::endedAfterTheCut)))
                .list("Not done", missing(cut.plan.missingFrom(log)))
                .list("To fix it", left.isEmpty() ? advice(cut.point, done, reached.top())
                        : left.stream().map(Leftover::fix))
                .list("Note", Stream.concat(log.warnings().stream(), Optional.ofNullable(cut.plan.sampling()).stream()))
                + "\nTo run this point alone, rerun it in the IDE, or: mvn test " + command;
    }

    private static String describe(Throwable failure) {
        return (failure instanceof AssertionError && failure.getMessage() instanceof String message
                ? message : failure.toString()).strip().replace("\n", "\n    ");
    }

    private static Stream<String> steps(Stream<ObservedWait> waits) {
        return Recording.counts(waits.map(wait -> wait.place.anywhere() + subject(wait.subject))).entrySet().stream()
                .map(step -> step.getKey() + times(step.getValue()));
    }

    private static Stream<String> missing(Map<Place, Long> byTask) {
        Map<Place, Long> byLine = new LinkedHashMap<>();
        byTask.forEach((place, count) -> byLine.merge(place.anywhere(), count, Long::sum));
        return byLine.entrySet().stream().map(step -> step.getKey() + times(step.getValue()));
    }

    /** Guesses from what had been done why the test's own assertion has failed. */
    private static Stream<String> advice(Point point, List<ObservedWait> done, Node top) {
        Set<CancelPoint.Kind> kinds = done.stream().map(wait -> wait.place.kind()).collect(Collectors.toSet());
        List<String> fixes = new ArrayList<>();
        if (CALLS.contains(point.place().kind()) || !Collections.disjoint(kinds, CALLS)) {
            fixes.add("A call to another service cannot be undone. Put it and its record in one Tasks.shield, or write "
                    + "the record first.");
        }
        if (kinds.contains(CancelPoint.Kind.SQL) && !top.effects().list().isEmpty()) {
            fixes.add("Put writes that belong together in one transaction.");
        }
        if (kinds.contains(CancelPoint.Kind.RECEIVE) || kinds.contains(CancelPoint.Kind.SELECT)) {
            fixes.add("An item has left its channel. Handle it in Tasks.shield, or put it back in a catch block.");
        }
        fixes.add("Undo a change, or release a lock, in a finally block whose try starts right after it. "
                + "Put steps that must all happen in Tasks.shield.");
        return fixes.stream();
    }

    private static String subject(@Nullable String subject) {
        if (subject == null) {
            return "";
        }
        String line = Log.printable(subject.strip().replaceAll("\\s+", " "));
        return ": " + (line.length() > SUBJECT_LENGTH ? line.substring(0, SUBJECT_LENGTH) + "..." : line);
    }

    private static String times(long count) {
        return count > 1 ? " (" + count + " times)" : "";
    }

    private Report list(String heading, Stream<String> items) {
        List<String> all = items.distinct().toList();
        if (!all.isEmpty()) {
            text.append('\n').append(heading).append(':');
            all.stream().limit(LISTED).forEach(item -> text.append("\n  - ").append(item));
        }
        if (all.size() > LISTED) {
            text.append("\n  - and ").append(all.size() - LISTED).append(" more");
        }
        return this;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
