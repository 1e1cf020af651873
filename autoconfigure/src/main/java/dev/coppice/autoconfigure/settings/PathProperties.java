package dev.coppice.autoconfigure.settings;

import dev.coppice.Priority;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;

/**
 * One rule of {@code coppice.web.paths}.
 *
 * @param pattern An Ant-style pattern. The first to match the path that Spring MVC routes by applies, with or without
 *     spring.mvc.servlet.path. Required.
 * @param requestTimeout A deadline in place of the global one. With 0 there is none.
 * @param maxInFlight A bound of these paths' own, in place of the global one. With 0 there is none.
 * @param priority How much these requests matter. Gates serve a higher priority first, and shed it last. By default
 *     normal.
 * @param cancelOnDisconnect The same switch for these paths, in place of the global one. With true it covers every
 *     method, and makes them safe unless that is set to false.
 * @param safe Whether these requests may be cut after an effect, as a search by POST may. By default only a GET, HEAD
 *     or OPTIONS may, and any other is all or nothing.
 * @param waitForStreams Whether shutdown waits for these paths' event streams. By default it ends those of a GET, and
 *     waits for the others.
 */
@ConfigurationPropertiesSource
public record PathProperties(
        @Nullable String pattern,
        @Range(min = "0", max = "24h") @Nullable Duration requestTimeout,
        @Range(min = "0", max = "1000000") @Nullable Integer maxInFlight,
        @Nullable Priority priority,
        @Nullable Boolean cancelOnDisconnect,
        @Nullable Boolean safe,
        @Nullable Boolean waitForStreams) {

    public PathProperties {
        pattern = pattern == null || pattern.startsWith("/") ? pattern : "/" + pattern;
    }
}
