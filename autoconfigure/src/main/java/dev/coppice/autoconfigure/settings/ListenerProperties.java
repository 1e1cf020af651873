package dev.coppice.autoconfigure.settings;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;

/**
 * One entry of a broker's {@code listeners}.
 *
 * @param timeout The deadline for the listener with that id, in place of the broker's.
 */
@ConfigurationPropertiesSource
public record ListenerProperties(@Range(min = "0", max = "24h") Duration timeout) {}
