package dev.coppice.autoconfigure.web.rules;

import static java.util.Objects.requireNonNull;

import dev.coppice.Priority;
import dev.coppice.autoconfigure.settings.Keys;
import dev.coppice.autoconfigure.settings.PathProperties;
import dev.coppice.autoconfigure.settings.WebProperties;
import dev.coppice.autoconfigure.web.rules.RequestRules.Rule;
import dev.coppice.autoconfigure.web.rules.RequestRules.Watched;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Setting;
import dev.coppice.spi.Tunable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings for all requests or for one path, and the rule that they make. An operator can change them. */
final class RuleSettings {

    private static final Setting<Duration> REQUEST_TIMEOUT =
            Keys.setting("coppice.web.request-timeout", Duration.class);
    private static final Setting<Integer> MAX_IN_FLIGHT = Keys.setting("coppice.web.max-in-flight", Integer.class);
    private static final Setting<Duration> PATH_TIMEOUT =
            Keys.setting("coppice.web.paths[].request-timeout", Duration.class);
    private static final Setting<Integer> PATH_MAX_IN_FLIGHT =
            Keys.setting("coppice.web.paths[].max-in-flight", Integer.class);
    private static final Setting<Priority> PATH_PRIORITY = Keys.setting("coppice.web.paths[].priority", Priority.class);
    private static final String TIMEOUT_KEY = PATH_TIMEOUT.key();
    private static final String MAX_IN_FLIGHT_KEY = PATH_MAX_IN_FLIGHT.key();

    private final Extensions extensions;
    private final @Nullable RuleSettings general;
    private final @Nullable String pattern;
    private final Setting<Duration> timeout;
    private final Setting<Integer> maxInFlight;
    private final @Nullable Setting<Priority> priority;
    private final Watched watched;
    private final @Nullable Boolean safe;
    private final @Nullable Boolean waitForStreams;
    private volatile Own own = new Own(Map.of(), Rule.NONE);

    /** Made when it is first needed, and kept, since the runtime never lets go of a gate. Guarded by this. */
    private @Nullable Gate gate;

    private RuleSettings(
            Extensions extensions, @Nullable RuleSettings general, @Nullable String pattern, Setting<Duration> timeout,
            Setting<Integer> maxInFlight, @Nullable Setting<Priority> priority, Watched watched,
            @Nullable Boolean safe, @Nullable Boolean waitForStreams) {
        this.extensions = extensions;
        this.general = general;
        this.pattern = pattern;
        this.timeout = timeout;
        this.maxInFlight = maxInFlight;
        this.priority = priority;
        this.watched = watched;
        this.safe = safe;
        this.waitForStreams = waitForStreams;
    }

    static RuleSettings general(WebProperties web, Extensions extensions) {
        RuleSettings all = new RuleSettings(extensions, null, null, REQUEST_TIMEOUT, MAX_IN_FLIGHT, null,
                web.cancelOnDisconnect() ? Watched.READS : Watched.NONE, null, null);
        all.change(Map.of(TIMEOUT_KEY, web.requestTimeout(), MAX_IN_FLIGHT_KEY, web.maxInFlight()));
        return all;
    }

    RuleSettings addPath(int index, String pattern, PathProperties given) {
        boolean watchesAll = Boolean.TRUE.equals(given.cancelOnDisconnect());
        Watched ofPath = watchesAll ? Watched.ALL : given.cancelOnDisconnect() != null ? Watched.NONE
                : (watched == Watched.READS && Boolean.TRUE.equals(given.safe())) ? Watched.ALL : watched;
        RuleSettings path = new RuleSettings(extensions, this, pattern, PATH_TIMEOUT.forEntry(index),
                PATH_MAX_IN_FLIGHT.forEntry(index), PATH_PRIORITY.forEntry(index), ofPath,
                (given.safe() == null && watchesAll) ? Boolean.TRUE : given.safe(), given.waitForStreams());
        Map<String, Object> values = new HashMap<>();
        putIfGiven(values, path.timeout, given.requestTimeout());
        putIfGiven(values, path.maxInFlight, given.maxInFlight());
        putIfGiven(values, PATH_PRIORITY, given.priority());
        path.change(values);
        return path;
    }

    private static <T extends Comparable<T>> void putIfGiven(
            Map<String, Object> values, Setting<T> setting, @Nullable T value) {
        if (value != null) {
            values.put(setting.key(), value);
        }
    }

    Tunable asTunable() {
        return new Tunable(priority == null ? List.of(timeout, maxInFlight) : List.of(timeout, maxInFlight, priority),
                () -> own.values, this::change, pattern);
    }

    private synchronized void change(Map<String, Object> values) {
        int permits = values.get(maxInFlight.key()) instanceof Integer given ? given : 0;
        if (permits > 0 && gate == null) {
            gate = extensions.addGate(
                    pattern == null ? "requests" : "requests " + pattern, permits, maxInFlight.name());
        } else if (gate != null) {
            gate.resize(permits > 0 ? permits : requireNonNull(maxInFlight.max())); // So that it is never the tightest.
        }
        own = new Own(Map.copyOf(values), new Rule(
                values.get(timeout.key()) instanceof Duration given && given.isPositive() ? given : null,
                permits > 0 ? gate : null, (Priority) values.get(PATH_PRIORITY.key()), null, null, watched, safe,
                waitForStreams));
    }

    /** With what applies to all requests now, where a path has no setting of its own. */
    Rule rule() {
        Own now = own;
        if (general == null) {
            return now.rule;
        }
        Rule forAll = general.rule();
        return new Rule(
                (now.values.containsKey(TIMEOUT_KEY) ? now.rule : forAll).timeout(),
                (now.values.containsKey(MAX_IN_FLIGHT_KEY) ? now.rule : forAll).gate(),
                now.rule.priority(), null, null, watched, safe, waitForStreams);
    }

    private record Own(Map<String, Object> values, Rule rule) {}
}
