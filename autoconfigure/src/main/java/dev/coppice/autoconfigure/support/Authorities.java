package dev.coppice.autoconfigure.support;

import java.net.URI;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** A host's name with its port, if it has one, as in {@code stock:8080}. */
public final class Authorities {

    private static final Pattern TYPED =
            Pattern.compile("(?:https?://)?((?:[\\w.*-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?)/?");

    private Authorities() {}

    /** Without a user or password. {@link URI#getHost} would answer null for a name with an underscore. */
    public static String of(URI uri) {
        String authority = Objects.requireNonNullElse(uri.getRawAuthority(), "");
        return authority.substring(authority.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
    }

    /** The same, with the scheme's port if it has none. */
    public static String withPort(URI uri) {
        String authority = of(uri);
        return !hostOf(authority).equals(authority) ? authority
                : authority + ("https".equalsIgnoreCase(uri.getScheme()) ? ":443" : ":80");
    }

    public static String hostOf(String authority) {
        int colon = authority.lastIndexOf(':');
        return colon > authority.lastIndexOf(']') ? authority.substring(0, colon) : authority;
    }

    /** Returns the items of a setting's list, in lower case. */
    public static Stream<String> items(@Nullable String list) {
        return Stream.of(StringUtils.tokenizeToStringArray(list, ", ")).map(item -> item.toLowerCase(Locale.ROOT));
    }

    /** Reads such an item, which may have a scheme or wildcards. Returns null if it is something else. */
    public static @Nullable String parse(String typed) {
        Matcher authority = TYPED.matcher(typed);
        return authority.matches() ? authority.group(1) : null;
    }
}
