package dev.coppice.internal.watchdog;

import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.report.CausalOrder;
import dev.coppice.snapshot.Finding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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

    /** Returns the finding that explains that wait already, if there is one. */
    Finding.@Nullable Id explain(Awaited wait, Finding.Id cause) {
        return explanations.putIfAbsent(wait, cause);
    }

    /** Returns each cause, followed by its consequences. */
    List<Finding> ordered() {
        return CausalOrder.of(findings.stream().map(this::linked).toList());
    }

    private Finding linked(Finding finding) {
        return finding.causedBy() == null && blamed.get(finding.id()) instanceof Awaited wait
                ? finding.withCause(explanationOf(wait)) : finding;
    }

    /** A gRPC call is named as "method at host". */
    private Finding.@Nullable Id explanationOf(Awaited wait) {
        return !explanations.containsKey(wait) && wait.kind().equals("grpc") && wait.subject() instanceof String call
                ? explanations.get(DependencyFindings.waitFor(call.replaceFirst(".* at ", "")))
                : explanations.get(wait);
    }
}
