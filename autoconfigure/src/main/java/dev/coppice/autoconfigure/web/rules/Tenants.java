package dev.coppice.autoconfigure.web.rules;

import dev.coppice.RootScope;
import org.jspecify.annotations.Nullable;

/** Takes a tenant's name from a header. */
public final class Tenants {

    /** A client can send any name, and a waiting request keeps it. */
    private static final int MAX_LENGTH = 128;

    private Tenants() {}

    public static void apply(@Nullable String header, RootScope root) {
        if (nameOf(header) instanceof String name) {
            root.tenant(name);
        }
    }

    public static @Nullable String nameOf(@Nullable String given) {
        String name = given == null ? "" : given.strip();
        return name.isEmpty() ? null : name.substring(0, Math.min(name.length(), MAX_LENGTH));
    }
}
