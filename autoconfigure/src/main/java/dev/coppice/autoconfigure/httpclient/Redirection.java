package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.support.Authorities;
import java.net.URI;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * A redirect that Coppice follows in a client's place, by the JDK's rules. The JDK's clients would copy the
 * {@link CallContext} to whichever host it names.
 */
record Redirection(URI from, URI to, String method, boolean keepsBody) {

    private static final Set<String> OF_THE_ORIGIN = Set.of("authorization", "cookie", "origin", "referer", "host");

    /** Returns null for any other response. */
    static @Nullable Redirection of(URI from, String method, int status, @Nullable String location) {
        String next = switch (status) {
            case 301, 302 -> method.equals("POST") ? "GET" : method;
            case 303 -> "GET";
            case 307, 308 -> method;
            default -> null;
        };
        if (next == null || location == null) {
            return null;
        }
        try {
            return new Redirection(from, from.resolve(location), next, status != 303 && next.equals(method));
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    /** The same, as {@code HttpURLConnection} has it. */
    static @Nullable Redirection ofAUrlConnection(URI from, String method, int status, @Nullable String location) {
        return status != 308 && of(from, method, status, location) instanceof Redirection redirect
                && redirect.keepsScheme() ? redirect : null;
    }

    boolean keepsScheme() {
        return from.getScheme().equalsIgnoreCase(to.getScheme());
    }

    boolean keepsHeader(String name) {
        return !name.equalsIgnoreCase(CallContext.HEADER)
                && (keepsBody || !name.equalsIgnoreCase(HttpHeaders.CONTENT_LENGTH))
                && (!OF_THE_ORIGIN.contains(name.toLowerCase(Locale.ROOT))
                        || (keepsScheme() && Authorities.of(from).equals(Authorities.of(to))));
    }
}
