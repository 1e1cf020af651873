package dev.coppice.autoconfigure.web.rules;

import dev.coppice.RootScope;
import org.jspecify.annotations.Nullable;

/** Takes a tenant's name from a header. */
public final class Tenants {

    /** A client can send any name, and a waiting request keeps it. */
    private static final int MAX_LENGTH = 128;

    private Tenants() {}

    public static void apply(@Nullable String header, RootScope root) {
        if (header != null && !header.isBlank()) {
            String tenant = header.strip();
            root.tenant(tenant.substring(0, Math.min(tenant.length(), MAX_LENGTH)));
        }
    }
}
