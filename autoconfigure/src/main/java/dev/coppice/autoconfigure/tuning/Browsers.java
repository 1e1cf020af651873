package dev.coppice.autoconfigure.tuning;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the endpoint must know of browsers, whatever the application's CORS and CSRF settings are. */
final class Browsers {

    static final String REFUSAL =
            "A page from another origin may not use this endpoint. A proxy without TLS must pass on the Host header.";

    /** The headers of an answer that tell the console how to get past Spring Security's CSRF protection. */
    static final String CSRF_HEADER = "X-Csrf-Header";
    static final String CSRF_VALUE = "X-Csrf-Value";

    private Browsers() {}

    /** A page can set none of these headers. A client that sends neither of the first two is no browser. */
    static boolean isCrossOrigin(Function<String, @Nullable String> headers) {
        if (headers.apply("Sec-Fetch-Site") instanceof String site) { // Sent only over TLS, and to localhost.
            return !site.equals("same-origin") && !site.equals("none");
        }
        return headers.apply("Origin") instanceof String origin
                && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(headers.apply("Host"));
    }
}
