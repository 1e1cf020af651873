package dev.coppice.autoconfigure.tuning;

import dev.coppice.autoconfigure.actuate.JsonView;
import dev.coppice.autoconfigure.fleet.FleetTotals;
import dev.coppice.autoconfigure.settings.Keys;
import dev.coppice.autoconfigure.settings.Values;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import dev.coppice.spi.Tunable;
import java.security.Principal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/** Changes settings and cancels trees. A path beneath it is a property's prefix, with slashes. */
@WebEndpoint(id = TuningEndpoint.ID, defaultAccess = Access.NONE)
public final class TuningEndpoint implements DisposableBean {

    static final String ID = "runtimetuning";

    private static final Setting<Duration> EXPIRES_IN = Setting.duration(
            "expires-in", null, Duration.ofMillis(1), Duration.ofDays(30), "How long a change lasts.");

    private final Extensions runtime;
    private final Overrides overrides;
    private final SharedOverrides shared;
    private final boolean writable;

    TuningEndpoint(Extensions runtime, @Nullable FleetTotals fleet, boolean writable) {
        this.runtime = runtime;
        this.overrides = new Overrides(runtime);
        this.shared = new SharedOverrides(fleet);
        this.writable = writable;
    }

    @Override
    public void destroy() {
        overrides.close();
    }

    List<Overrides.Shown> overrides() {
        return Stream.concat(overrides.list().stream(), shared.list().stream()).toList();
    }

    private List<Tunable> targets() {
        return runtime.diagnostics().tunables().stream().map(shared::extend).toList();
    }

    @ReadOperation
    public Map<String, Object> settings() {
        List<Target> targets = targets().stream().map(Target::of).toList();
        return JsonView.fieldsOf(new State(writable, targets, overrides(), overrides.yaml(shared.list())));
    }

    /** The settings come through {@link Arguments}. Naming one parameter makes Actuator insist on JSON. */
    @WriteOperation
    public WebEndpointResponse<Object> change(
            @Selector(match = Selector.Match.ALL_REMAINING) String[] path, @Nullable String expiresIn,
            SecurityContext security) {
        return targets().stream().filter(target -> spells(path, target.prefix())).findFirst()
                .map(target -> attempt(() -> change(target, nameOf(security)))).orElseGet(() -> unknown(path));
    }

    private void change(Tunable target, String who) {
        Map<Setting<?>, Object> wanted = read(target, Arguments.current());
        Duration lifetime = (Duration) wanted.remove(EXPIRES_IN);
        if (wanted.isEmpty()) {
            throw new InvalidSettingException("The request names no setting.", choices(target));
        }
        Map<Setting<?>, Object> own = new LinkedHashMap<>(wanted);
        own.keySet().removeIf(SharedOverrides::covers);
        overrides.apply(target, own, lifetime, who); // First, because it may refuse.
        shared.apply(target, wanted, lifetime, who);
    }

    /** Reverts one setting or all beneath a path or, at {@code trees/{id}}, cancels a tree. */
    @DeleteOperation
    public WebEndpointResponse<Object> delete(
            @Selector(match = Selector.Match.ALL_REMAINING) String[] path, SecurityContext security) {
        if (path.length == 2 && path[0].equals("trees")) {
            if (!(runtime.diagnostics().cancelTree(path[1]) instanceof String tree)) {
                return error(WebEndpointResponse.STATUS_NOT_FOUND, "No live tree has that id. It may have ended.");
            }
            Overrides.log("'" + nameOf(security) + "' cancelled " + tree + ".");
            return new WebEndpointResponse<>(Map.of("cancelled", tree));
        }
        for (Tunable target : targets()) {
            List<Setting<?>> named = target.settings().stream()
                    .filter(setting -> spells(path, target.prefix()) || spells(path, setting.name())).toList();
            if (!named.isEmpty()) {
                return attempt(() -> {
                    overrides.revert(target, named, nameOf(security));
                    shared.revert(target, named, nameOf(security));
                });
            }
        }
        return unknown(path);
    }

    private WebEndpointResponse<Object> attempt(Runnable change) {
        try {
            change.run();
        } catch (InvalidSettingException invalid) {
            return error(WebEndpointResponse.STATUS_BAD_REQUEST, invalid.problem() + " " + invalid.remedy());
        }
        return new WebEndpointResponse<>(settings());
    }

    private static boolean spells(String[] path, String property) {
        return Keys.canonical("coppice" + String.join("", path)).equals(Keys.canonical(property));
    }

    private static Map<Setting<?>, Object> read(Tunable target, Map<String, Object> arguments) {
        Map<Setting<?>, Object> values = new LinkedHashMap<>();
        arguments.forEach((key, text) -> {
            if (key.equals("path") && text instanceof String[]) {
                return;
            }
            Setting<?> setting = Stream.concat(target.settings().stream(), Stream.of(EXPIRES_IN))
                    .filter(each -> Keys.canonical(each.key()).equals(Keys.canonical(key))).findFirst()
                    .orElseThrow(() -> new InvalidSettingException(
                            "'" + key + "' is not a setting of " + target.prefix() + " that can be changed live.",
                            choices(target)));
            if (values.put(setting, Values.parse(setting, Objects.toString(text, ""))) != null) {
                throw new InvalidSettingException(setting.key() + " is given twice.", "Give it once.");
            }
        });
        return values;
    }

    private static String choices(Tunable target) {
        return "Give any of " + target.settings().stream().map(Setting::key).toList() + ", and perhaps expires-in.";
    }

    private static String nameOf(SecurityContext security) {
        return security.getPrincipal() instanceof Principal known ? known.getName() : "anonymous";
    }

    private WebEndpointResponse<Object> unknown(String[] path) {
        return error(WebEndpointResponse.STATUS_NOT_FOUND, "There is nothing to change at '" + String.join("/", path)
                + "'. There is at " + targets().stream().map(each -> Target.of(each).path()).toList() + ".");
    }

    static WebEndpointResponse<Object> error(int status, String message) {
        return new WebEndpointResponse<>(Map.of("error", message), status);
    }

    record State(boolean writable, List<Target> targets, List<Overrides.Shown> overrides, String yaml) {}

    record Target(String path, @Nullable String appliesTo, List<Value> settings) {

        static Target of(Tunable tunable) {
            Map<String, Object> values = tunable.values().get();
            String path = tunable.prefix().replaceFirst("^coppice\\.", "").replaceFirst("\\.", "/")
                    .replaceFirst("\\[(\\d+)]$", "/$1");
            return new Target(path, tunable.appliesTo(), tunable.settings().stream().map(setting -> new Value(
                    setting.name(), setting.type().getSimpleName().toLowerCase(Locale.ROOT),
                    spell(values.get(setting.key())), spell(setting.min()), spell(setting.max()))).toList());
        }

        private static @Nullable Object spell(@Nullable Object value) {
            return value == null ? null : Values.spell(value);
        }
    }

    record Value(String property, String type, @Nullable Object value, @Nullable Object min, @Nullable Object max) {}
}
