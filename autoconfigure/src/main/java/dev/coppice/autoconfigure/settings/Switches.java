package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.Setting;
import org.springframework.core.env.Environment;

/** Reads what a condition needs to know before the properties are bound. */
public final class Switches {

    private Switches() {}

    public static boolean isOn(Environment environment, String property, boolean byDefault) {
        String text = environment.getProperty(property, "");
        return text.isBlank() ? byDefault : Values.parse(Setting.of(property, Boolean.class, null), text);
    }

    /** Returns true if its own property grants access to {@code runtimetuning}. A default for all does not. */
    public static boolean isTunable(Environment environment) {
        String access = environment.getProperty("management.endpoint.runtimetuning.access", "").strip();
        return !access.isEmpty() && !access.equalsIgnoreCase("none");
    }

    /** Returns true if a limit has {@code fleet-permits}. */
    public static boolean sharesALimit(Environment environment) {
        return NamedEntries.hasFleetPermits(environment);
    }
}
