package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.spi.InvalidSettingException;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.StringUtils;

/** Says which limit a group or a host has. */
final class ClientLimits implements SmartInitializingSingleton {

    private static final Pattern TYPED_HOST =
            Pattern.compile("(?:https?://)?((?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?)/?");

    private final Map<String, Limit> byHost = new HashMap<>();
    private final Map<String, Limit> byGroup = new HashMap<>();
    private final Set<String> groups = ConcurrentHashMap.newKeySet();

    ClientLimits(TaskRuntime runtime, CoppiceProperties properties) {
        properties.limits().forEach((name, given) -> {
            items(given.hosts()).forEach(typed -> add(byHost, host(name, typed), runtime.limit(name)));
            items(given.clientGroups()).forEach(group -> add(byGroup, group, runtime.limit(name)));
        });
    }

    private static Stream<String> items(@Nullable String list) {
        return Stream.of(StringUtils.tokenizeToStringArray(list, ", ")).map(item -> item.toLowerCase(Locale.ROOT));
    }

    private static String host(String limit, String typed) {
        Matcher host = TYPED_HOST.matcher(typed);
        if (!host.matches()) {
            throw new InvalidSettingException("coppice.limits." + limit + ".hosts has '" + typed + "'.",
                    "Set it to hosts such as api.example.com or localhost:8081, without a path or a wildcard.");
        }
        return host.group(1);
    }

    private static void add(Map<String, Limit> limits, String key, Limit limit) {
        if (limits.put(key, limit) instanceof Limit other && other != limit) {
            throw new InvalidSettingException(
                    "'" + key + "' is under two limits, '" + other.name() + "' and '" + limit.name() + "'.",
                    "Remove it from the hosts or client-groups of one.");
        }
    }

    /** An HTTP service group of that name exists. */
    void noteGroup(String group) {
        groups.add(group);
    }

    /** Groups are made together, whatever their client. Without any, they may be lazy. */
    @Override
    public void afterSingletonsInstantiated() {
        if (!groups.isEmpty()) {
            checkGroups();
        }
    }

    private void checkGroups() {
        byGroup.forEach((group, limit) -> {
            if (groups.stream().noneMatch(group::equalsIgnoreCase)) {
                throw new InvalidSettingException(
                        "coppice.limits." + limit.name() + ".client-groups has '" + group + "', which is no group.",
                        "Set it to one of " + new TreeSet<>(groups) + ".");
            }
        });
    }

    @Nullable Limit ofGroup(String group) {
        return byGroup.get(group.toLowerCase(Locale.ROOT));
    }

    /** That of the host and port, or else of the host alone. */
    @Nullable Limit ofHost(URI uri) {
        if (byHost.isEmpty()) {
            return null;
        }
        String authority = authorityOf(uri);
        int colon = authority.lastIndexOf(':');
        boolean hasPort = colon > authority.lastIndexOf(']');
        String usualPort = "https".equalsIgnoreCase(uri.getScheme()) ? ":443" : ":80";
        return byHost.getOrDefault(hasPort ? authority : authority + usualPort,
                byHost.get(hasPort ? authority.substring(0, colon) : authority));
    }

    /** Without a user or password. {@link URI#getHost} would answer null for a name with an underscore. */
    static String authorityOf(URI uri) {
        String authority = Objects.requireNonNullElse(uri.getRawAuthority(), "");
        return authority.substring(authority.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
    }
}
