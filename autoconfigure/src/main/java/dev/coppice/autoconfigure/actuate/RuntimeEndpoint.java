package dev.coppice.autoconfigure.actuate;

import dev.coppice.autoconfigure.RuntimeDetails;
import dev.coppice.internal.Engine;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.watchdog.TaskDump;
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

    private final Engine engine;
    private final ObjectProvider<RuntimeDetails> details;

    RuntimeEndpoint(Engine engine, ObjectProvider<RuntimeDetails> details) {
        this.engine = engine;
        this.details = details;
    }

    @ReadOperation
    public Map<String, Object> runtime() {
        Map<String, Object> answer = JsonView.fieldsOf(engine.snapshot());
        Map<String, Door> doors = new TreeMap<>();
        engine.bounds().stream().filter(bound -> bound.kind() == Bound.Kind.ADMISSION).forEach(bound ->
                doors.put(bound.name(), new Door(bound.inUse(), bound.capacity(), bound.refusals().count())));
        answer.put("admission", JsonView.of(doors));
        details.forEach(more -> answer.put(more.key(), JsonView.of(more.value().get())));
        return answer;
    }

    Map<String, Object> tasks(@Nullable String name, @Nullable Integer limit) {
        return JsonView.fieldsOf(TaskDump.of(engine.forest(), Objects.requireNonNullElse(name, ""),
                Objects.requireNonNullElse(limit, DEFAULT_LIMIT)));
    }

    @Nullable Map<String, Object> stack(long thread) {
        TaskDump.Stack stack = TaskDump.stackOf(engine.forest(), thread);
        return stack == null ? null : JsonView.fieldsOf(stack);
    }

    private record Door(int inFlight, int maxInFlight, long refused) {}
}
