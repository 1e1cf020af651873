package dev.coppice.autoconfigure.actuate;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

/** The {@code tasks}, {@code incidents} and {@code console} pages beneath the endpoint. */
@EndpointWebExtension(endpoint = RuntimeEndpoint.class)
public final class RuntimeWebExtension {

    private static final MimeType HTML = new MimeType(MimeTypeUtils.TEXT_HTML, StandardCharsets.UTF_8);

    private final RuntimeEndpoint endpoint;

    RuntimeWebExtension(RuntimeEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Actuator gives a path segment to one operation, so this serves them all. */
    @ReadOperation(produces = {MimeTypeUtils.APPLICATION_JSON_VALUE, MimeTypeUtils.TEXT_HTML_VALUE})
    public WebEndpointResponse<Object> page(
            @Selector String page, @Nullable String name, @Nullable Integer limit, @Nullable Long thread,
            @Nullable Long id) {
        if (page.equals("console")) {
            return new WebEndpointResponse<>(ConsolePage.assemble(), HTML);
        }
        Object answer = switch (page) {
            case "tasks" -> thread == null ? endpoint.tasks(name, limit) : endpoint.stack(thread);
            case "incidents" -> id == null ? endpoint.incidents() : endpoint.incident(id);
            default -> null;
        };
        return answer == null
                ? new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND)
                : new WebEndpointResponse<>(answer, MimeTypeUtils.APPLICATION_JSON);
    }

    /** The console with a slash at its end, which a plain selector does not match. */
    @ReadOperation(produces = MimeTypeUtils.TEXT_HTML_VALUE)
    public WebEndpointResponse<Object> console(@Selector(match = Selector.Match.ALL_REMAINING) String[] path) {
        return List.of(path).equals(List.of("console"))
                ? new WebEndpointResponse<>(ConsolePage.assemble(), HTML)
                : new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
    }
}
