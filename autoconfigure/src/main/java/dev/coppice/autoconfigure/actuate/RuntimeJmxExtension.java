package dev.coppice.autoconfigure.actuate;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.jmx.annotation.EndpointJmxExtension;

/** The live trees, one thread's stack and the incidents, as JMX operations. */
@EndpointJmxExtension(endpoint = RuntimeEndpoint.class)
public final class RuntimeJmxExtension {

    private final RuntimeEndpoint endpoint;

    RuntimeJmxExtension(RuntimeEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    @ReadOperation
    public Map<String, Object> tasks(@Nullable String name, @Nullable Integer limit) {
        return endpoint.tasks(name, limit);
    }

    @ReadOperation
    public Map<String, Object> incidents() {
        return endpoint.incidents();
    }

    @ReadOperation
    public @Nullable Map<String, Object> stack(long thread) {
        return endpoint.stack(thread);
    }
}
