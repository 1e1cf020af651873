package dev.coppice.internal.incident;

import dev.coppice.internal.report.Jfr;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tells the log and JFR when a finding begins and ends. For the recorder's thread only. */
final class FindingLog {

    /** A finding that comes back within this many ticks has not ended. */
    static final int TICKS_TO_END = 3;

    private final Map<Finding.Id, Entry> open = new LinkedHashMap<>();

    /** A beginning is told one tick late, because the cause of a finding often shows only then. */
    void update(List<Finding> findings, Instant now) {
        List<Entry> earlier = List.copyOf(open.values());
        earlier.forEach(entry -> entry.absences++);
        for (Finding finding : findings) {
            Entry entry = open.computeIfAbsent(finding.id(), _ -> new Entry(finding, now));
            entry.finding = finding;
            entry.absences = 0;
        }
        for (Entry entry : earlier) {
            if (entry.absences == 1) {
                entry.goneAt = now;
            }
            if (!entry.told) {
                entry.told = true;
                tellOfBeginning(entry.finding);
            }
            if (entry.absences == TICKS_TO_END) {
                open.remove(entry.finding.id());
                tellOfEnd(entry.finding, Duration.between(entry.startedAt, entry.goneAt));
            }
        }
    }

    private static void tellOfBeginning(Finding finding) {
        if (Jfr.isOn()) {
            Jfr.finding(finding, false);
        }
        String cause = finding.causedBy() instanceof Finding.Id id ? ", caused by " + nameOf(id) : "";
        Log.warn(Log.printable("Finding " + nameOf(finding.id()) + " began" + cause + ". " + finding.evidence()
                + " Remedy: " + finding.remedy()), null);
    }

    private static void tellOfEnd(Finding finding, Duration lasted) {
        if (Jfr.isOn()) {
            Jfr.finding(finding, true);
        }
        Log.info(Log.printable("Finding " + nameOf(finding.id()) + " ended after "
                + Math.max(1, lasted.plusMillis(500).toSeconds()) + " s."));
    }

    private static String nameOf(Finding.Id id) {
        return id.type() + " '" + id.subject() + "'";
    }

    private static final class Entry {
        final Instant startedAt;
        Finding finding;
        Instant goneAt;
        int absences;
        boolean told;

        Entry(Finding finding, Instant startedAt) {
            this.finding = finding;
            this.startedAt = startedAt;
            this.goneAt = startedAt;
        }
    }
}
