package dev.coppice.internal.watchdog;

import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.report.CausalOrder;
import dev.coppice.snapshot.Finding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The findings of one diagnosis, and which follow from which. They are linked by waits: one finding is blamed on a wait
 * for a gate or a host, and another explains why that wait is long. Either may be added first.
 */
final class FindingGraph {

    private final List<Finding> findings = new ArrayList<>();
    private final Map<Finding.Id, Awaited> blamed = new HashMap<>();
    private final Map<Awaited, Finding.Id> explanations = new HashMap<>();

    void add(Finding finding) {
        findings.add(finding);
    }

    void blame(Finding.Id consequence, Awaited wait) {
        blamed.put(consequence, wait);
    }

    /** Returns false if another finding explains that wait already. */
    boolean explain(Awaited wait, Finding.Id cause) {
        return explanations.putIfAbsent(wait, cause) == null;
    }

    /** Returns each cause, followed by its consequences. */
    List<Finding> ordered() {
        return CausalOrder.of(findings.stream().map(this::linked).toList());
    }

    private Finding linked(Finding finding) {
        return finding.causedBy() == null && explanations.get(blamed.get(finding.id())) instanceof Finding.Id cause
                && !cause.equals(finding.id()) ? finding.withCause(cause) : finding;
    }
}
