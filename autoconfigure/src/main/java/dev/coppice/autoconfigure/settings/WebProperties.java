package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.InvalidSettingException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code coppice.web} properties.
 *
 * @param enabled Whether requests are root scopes.
 * @param requestTimeout Each request's deadline. With 0 there is none.
 * @param maxInFlight Requests that may be in flight at once. With 0 there is no bound.
 * @param retryAfter What a 503 puts in Retry-After. With shedding or an adaptive limit, it is one to three times that.
 * @param tenantHeader The header that names a request's tenant. Tenants take turns at a gate, so a trusted proxy must
 *     set it.
 * @param cancelOnDisconnect Whether a GET, a HEAD or a request to a safe path is cancelled when its client has gone.
 * @param paths Rules that change the timeout or the bound for some paths. The first that matches applies.
 */
public record WebProperties(
        @DefaultValue("true") boolean enabled,
        @Range(min = "0", max = "24h") @DefaultValue("0") Duration requestTimeout,
        @Range(min = "0", max = "1000000") @DefaultValue("0") int maxInFlight,
        @Range(min = "1s", max = "1h") @DefaultValue("1s") Duration retryAfter,
        @Nullable String tenantHeader,
        @DefaultValue("false") boolean cancelOnDisconnect,
        @DefaultValue List<PathProperties> paths,
        @DefaultValue Shedding shedding,
        @DefaultValue DeadlineHeader deadlineHeader) {

    public WebProperties {
        if (shedding.enabled() && !enabled) {
            throw new InvalidSettingException("coppice.web.shedding.enabled is true, but coppice.web.enabled is false.",
                    "Remove one of them: only a request that Coppice covers can be shed.");
        }
        checkHeader("coppice.web.tenant-header", tenantHeader);
        checkHeader("coppice.web.deadline-header.name", deadlineHeader.name());
        Set<String> patterns = new HashSet<>();
        for (int index = 0; index < paths.size(); index++) {
            if (!(paths.get(index).pattern() instanceof String pattern && patterns.add(pattern))) {
                throw new InvalidSettingException(
                        "coppice.web.paths[" + index + "].pattern is missing, or used twice.",
                        "Set it to a path such as /reports/**.");
            }
        }
    }

    private static void checkHeader(String property, @Nullable String name) {
        if (name != null && !name.matches("[A-Za-z0-9_.-]+")) {
            throw new InvalidSettingException(
                    property + " is '" + name + "'.", "Set it to a header name of letters, digits and dashes.");
        }
    }

    /**
     * Load shedding, of gRPC calls too.
     *
     * @param enabled Whether requests are refused while something that they use is overloaded.
     */
    public record Shedding(@DefaultValue("false") boolean enabled) {}

    /**
     * How services pass a deadline on.
     *
     * @param name The header that carries the time left, in milliseconds.
     * @param accept Whether that header may shorten a request's deadline. A malformed value is ignored.
     * @param send Whether every client built with Boot's RestClient.Builder sends it.
     */
    public record DeadlineHeader(
            @DefaultValue("X-Request-Timeout-Ms") String name,
            @DefaultValue("false") boolean accept,
            @DefaultValue("false") boolean send) {}
}
