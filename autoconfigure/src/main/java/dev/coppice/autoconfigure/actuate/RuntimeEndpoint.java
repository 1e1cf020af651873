package dev.coppice.autoconfigure.actuate;

import dev.coppice.TaskRuntime;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.spi.EndpointSection;
import dev.coppice.spi.Extensions;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** What the runtime is doing, and what is wrong with it. Read-only. */
@Endpoint(id = "runtime")
public final class RuntimeEndpoint {

    private static final int DEFAULT_LIMIT = 500;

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

    private record Admission(int inFlight, int maxInFlight, long refused) {}
}
