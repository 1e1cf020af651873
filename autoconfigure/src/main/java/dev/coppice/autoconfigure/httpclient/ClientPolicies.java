package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.support.Authorities;
import dev.coppice.spi.InvalidSettingException;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Says what applies to the calls of a group, or to a host. */
final class ClientPolicies implements SmartInitializingSingleton {

    final Downstreams downstreams;
    private final Propagation propagation;
    private final Map<String, Limit> byHost = new HashMap<>();
    private final Map<String, Limit> byGroup = new HashMap<>();
    private final Set<String> groups = ConcurrentHashMap.newKeySet();

    ClientPolicies(TaskRuntime runtime, CoppiceProperties properties, Downstreams downstreams,
            Propagation propagation) {
        this.downstreams = downstreams;
        this.propagation = propagation;
        properties.limits().forEach((name, given) -> {
            Authorities.items(given.hosts()).forEach(typed -> add(byHost, host(name, typed), runtime.limit(name)));
            Authorities.items(given.clientGroups()).forEach(group -> add(byGroup, group, runtime.limit(name)));
        });
    }

    private static String host(String limit, String typed) {
        if (!(Authorities.parse(typed) instanceof String host) || host.contains("*")) {
            throw new InvalidSettingException("coppice.limits." + limit + ".hosts has '" + typed + "'.",
                    "Set it to hosts such as api.example.com or localhost:8081, without a path or a wildcard.");
        }
        return host;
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

    /** A group's limit comes before a host's. */
    CallPolicy of(URI uri, @Nullable String group) {
        Limit limit = group != null && byGroup.get(group.toLowerCase(Locale.ROOT)) instanceof Limit ofTheGroup
                ? ofTheGroup : limitOf(uri);
        boolean listed = propagation.sends() && (propagation.sendsTo(Authorities.withPort(uri))
                || (group != null && propagation.sendsToGroup(group)));
        return new CallPolicy(limit, downstreams.isOn() ? downstreams : null, listed);
    }

    /** That of the host and port, or else of the host alone. */
    @Nullable Limit limitOf(URI uri) {
        if (byHost.isEmpty()) {
            return null;
        }
        String authority = Authorities.withPort(uri);
        return byHost.getOrDefault(authority, byHost.get(Authorities.hostOf(authority)));
    }
}
