package dev.coppice.autoconfigure.actuate;

import dev.coppice.TaskRuntime;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.Incident;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.spi.EndpointSection;
import dev.coppice.spi.Extensions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** What the runtime is doing, and what is wrong with it. Read-only. */
@Endpoint(id = "runtime")
public final class RuntimeEndpoint {

    private static final int DEFAULT_LIMIT = 500;
    /** Operators keep incidents as files, so a console must open every format that has been released. */
    private static final String INCIDENT_FORMAT = "coppice-incident/1";

    private final Instant startedAt = Instant.now();
    private final TaskRuntime runtime;
    private final Extensions extensions;
    private final ObjectProvider<EndpointSection> sections;

    RuntimeEndpoint(TaskRuntime runtime, ObjectProvider<EndpointSection> sections) {
        this.runtime = runtime;
        this.extensions = Extensions.of(runtime);
        this.sections = sections;
    }

    @ReadOperation
    public Map<String, Object> runtime() {
        RuntimeSnapshot snapshot = runtime.snapshot();
        Map<String, Object> answer = JsonView.fieldsOf(snapshot);
        Map<String, Admission> gates = new TreeMap<>();
        snapshot.gates().stream().filter(gate -> gate.kind() == GateSnapshot.Kind.ADMISSION)
                .forEach(gate -> gates.put(
                        gate.name(), new Admission(gate.inUse(), gate.capacity(), gate.refused())));
        answer.put("admission", JsonView.of(gates));
        answer.put("startedAt", JsonView.of(startedAt));
        answer.put("incidents", JsonView.of(extensions.diagnostics().incidents().stream().map(Brief::of).toList()));
        sections.forEach(section -> answer.put(section.key(), JsonView.of(section.value().get())));
        return answer;
    }

    Map<String, Object> tasks(@Nullable String name, @Nullable Integer limit) {
        return JsonView.fieldsOf(extensions.diagnostics().dumpTasks(
                Objects.requireNonNullElse(name, ""), Objects.requireNonNullElse(limit, DEFAULT_LIMIT)));
    }

    @Nullable Map<String, Object> stack(long thread) {
        TaskDump.Stack stack = extensions.diagnostics().stackOf(thread);
        return stack == null ? null : JsonView.fieldsOf(stack);
    }

    Map<String, Object> incidents() {
        return Map.of("incidents", extensions.diagnostics().incidents().stream().map(RuntimeEndpoint::fileOf)
                .collect(Collectors.toCollection(ArrayList::new)));
    }

    @Nullable Map<String, Object> incident(long id) {
        return extensions.diagnostics().incidents().stream().filter(incident -> incident.id() == id).findAny()
                .map(RuntimeEndpoint::fileOf).orElse(null);
    }

    private static Map<String, Object> fileOf(Incident incident) {
        Map<String, Object> fields = new LinkedHashMap<>(Map.of("format", INCIDENT_FORMAT));
        fields.putAll(JsonView.fieldsOf(incident));
        return fields;
    }

    /** An incident, with the findings that are the consequence of no other. */
    private record Brief(long id, Instant startedAt, @Nullable Instant endedAt, List<Finding.Id> causes) {
        static Brief of(Incident incident) {
            return new Brief(incident.id(), incident.startedAt(), incident.endedAt(), incident.findings().stream()
                    .map(Incident.Episode::finding).filter(each -> each.causedBy() == null).map(Finding::id).toList());
        }
    }

    private record Admission(int inFlight, int maxInFlight, long refused) {}
}
