package dev.coppice.autoconfigure.propagation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.autoconfigure.web.rules.DeadlineHeader;
import dev.coppice.autoconfigure.web.rules.Tenants;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * What travels with a call or a message, as in {@code priority=critical;timeout=850;tenant=acme;retry=1}.
 *
 * @param timeout the time that the caller has left
 * @param retry whether the call is a retry, or is made for a request that is one
 */
public record CallContext(Priority priority, @Nullable Duration timeout, @Nullable String tenant, boolean retry) {

    public static final String HEADER = "Coppice-Context";

    /** Enough for the longest tenant in any script. */
    private static final int MAX_LENGTH = 1280;
    private static final Pattern FIELD = Pattern.compile("([a-z-]+)=([\\w.*%+-]+)");

    /** Returns null for a value that is missing, malformed or too long. It skips fields that it does not know. */
    public static @Nullable CallContext parse(@Nullable String value) {
        if (value == null || value.length() > MAX_LENGTH) {
            return null;
        }
        Map<String, String> fields = new HashMap<>();
        for (String part : value.split(";", -1)) {
            Matcher field = FIELD.matcher(part.strip());
            if (!field.matches() || fields.put(field.group(1), field.group(2)) != null) {
                return null;
            }
        }
        try {
            return new CallContext(Priority.valueOf(fields.getOrDefault("priority", "normal").toUpperCase(Locale.ROOT)),
                    fields.get("timeout") instanceof String millis ? timeoutOf(millis) : null,
                    fields.get("tenant") instanceof String name ? URLDecoder.decode(name, UTF_8) : null,
                    "1".equals(fields.get("retry")));
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    private static Duration timeoutOf(String millis) {
        Duration timeout = DeadlineHeader.parse(millis);
        Assert.notNull(timeout, "It is no number of milliseconds.");
        return timeout;
    }

    /** Returns the header's value. It is never empty, so it replaces one that an application has copied. */
    public String format() {
        StringJoiner fields = new StringJoiner(";").add("priority=" + priority.name().toLowerCase(Locale.ROOT));
        if (timeout != null) {
            fields.add("timeout=" + Math.max(0, timeout.toMillis()));
        }
        if (Tenants.nameOf(tenant) instanceof String name) {
            fields.add("tenant=" + URLEncoder.encode(name, UTF_8));
        }
        return (retry ? fields.add("retry=1") : fields).toString();
    }

    /** A caller that has no priority of its own leaves that of the callee's rules. */
    public void applyTo(RootScope root) {
        if (priority != Priority.NORMAL) {
            root.priority(priority);
        }
        Tenants.apply(tenant, root);
    }
}
