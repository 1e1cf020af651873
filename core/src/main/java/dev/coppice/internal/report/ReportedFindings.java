package dev.coppice.internal.report;

import dev.coppice.snapshot.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The findings that integrations have come upon in passing. The latest for each type and subject is kept. */
public final class ReportedFindings {

    private static final int MAX = 100;

    private final Map<Finding.Id, Report> reports = new ConcurrentHashMap<>();

    public void add(Finding finding) {
        reports.put(finding.id(), new Report(finding, System.nanoTime()));
        if (reports.size() > MAX) {
            reports.entrySet().stream().min(Comparator.comparingLong(report -> report.getValue().at))
                    .ifPresent(oldest -> reports.remove(oldest.getKey(), oldest.getValue()));
        }
    }

    public List<Finding> within(long window, long now) {
        return reports.values().stream().filter(report -> now - report.at < window).map(Report::finding)
                .sorted(Comparator.comparing(Finding::subject)).toList();
    }

    private record Report(Finding finding, long at) {}
}
