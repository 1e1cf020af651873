package dev.coppice.internal.incident;

import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.TaskDump;
import java.util.List;

/** Shortens the texts of an incident, so that its memory has a bound whatever the application calls its tasks. */
final class Clipped {

    private static final int NAME = 200;
    private static final int TEXT = 800;
    private static final int UNFINISHED = 3;

    private Clipped() {}

    static Finding of(Finding finding) {
        return new Finding(finding.type(), name(finding.subject()), to(TEXT, finding.evidence()),
                to(TEXT, finding.remedy()),
                finding.causedBy() instanceof Finding.Id cause ? new Finding.Id(cause.type(), name(cause.subject()))
                        : null);
    }

    static TaskDump.Slow of(TaskDump.Slow tree) {
        return new TaskDump.Slow(name(tree.name()), tree.endedAt(), tree.duration(), tree.timedOut(),
                tree.traceId() instanceof String id ? name(id) : null,
                tree.unfinished().stream().distinct().limit(UNFINISHED).map(Clipped::name).toList(),
                tree.waits().stream().map(wait -> new TaskDump.Wait(name(wait.waitingFor()), wait.time())).toList());
    }

    static List<TaskDump.Group> of(List<TaskDump.Group> groups) {
        return groups.stream().map(group -> new TaskDump.Group(name(group.name()),
                group.waitingFor() instanceof String wait ? name(wait) : null, group.count())).toList();
    }

    private static String name(String text) {
        return to(NAME, text);
    }

    private static String to(int length, String text) {
        return text.length() <= length ? text
                : text.substring(0, text.offsetByCodePoints(length, -1)) + "…";
    }
}
