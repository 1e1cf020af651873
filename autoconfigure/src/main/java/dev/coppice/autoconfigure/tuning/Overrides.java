package dev.coppice.autoconfigure.tuning;

import dev.coppice.CancellationToken;
import dev.coppice.autoconfigure.settings.Values;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import dev.coppice.spi.Tunable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The settings that operators have changed. It remembers what each was before its first change, logs every change, and
 * takes one back when it expires. Its lock is taken before any of the runtime's.
 */
final class Overrides {

    private static final Log LOG = LogFactory.getLog("dev.coppice.tuning");
    private static final String EXPIRY = "An expiry reverted";

    private final Extensions runtime;

    /** By property. */
    private final Map<String, Change> changes = new TreeMap<>();
    private final Map<List<Change>, CancellationToken.Registration> expiries = new HashMap<>();

    Overrides(Extensions runtime) {
        this.runtime = runtime;
    }

    /** Applies all of {@code wanted}, or throws and applies nothing. Without a lifetime, it lasts until a restart. */
    synchronized void apply(Tunable target, Map<Setting<?>, Object> wanted, @Nullable Duration lifetime, String who) {
        Map<String, Object> before = target.values().get();
        Map<String, Object> after = new HashMap<>(before);
        wanted.forEach((setting, value) -> after.put(setting.key(), value));
        target.change().accept(after);
        List<Change> made = new ArrayList<>();
        wanted.forEach((setting, value) -> {
            Change earlier = changes.get(setting.name());
            made.add(new Change(target, setting, value, earlier == null ? before.get(setting.key()) : earlier.original,
                    who, lifetime, earlier));
            changes.put(setting.name(), made.getLast());
            log("'" + who + "' changed", setting, before.get(setting.key()), value,
                    lifetime == null ? "" : ", for " + Values.spell(lifetime));
        });
        if (lifetime != null) { // The timer must not wait for a lock.
            expiries.put(made, runtime.scheduler().schedule(lifetime,
                    () -> Thread.startVirtualThread(() -> expire(target, made))));
        }
    }

    /** Drops the expiries that are to come, which would keep the runtime and its timer thread alive. */
    synchronized void close() {
        expiries.values().forEach(CancellationToken.Registration::close);
        expiries.clear();
    }

    /** Takes back the changes of some of a target's settings. It throws if the others depend on them. */
    synchronized void revert(Tunable target, List<Setting<?>> settings, String who) {
        List<Change> undone = changesOf(target).stream().filter(change -> settings.contains(change.setting)).toList();
        takeBack(target, undone, _ -> null, "'" + who + "' reverted");
    }

    /** Those of {@code due} that have since been replaced or reverted are only marked. */
    private synchronized void expire(Tunable target, List<Change> due) {
        expiries.remove(due);
        due.forEach(change -> change.expired = true);
        List<Change> all = changesOf(target);
        try {
            takeBack(target, all.stream().filter(change -> change.expired).toList(), Change::survivor, EXPIRY);
        } catch (InvalidSettingException laterChangesDependOnIt) {
            takeBack(target, all, _ -> null, EXPIRY);
        }
    }

    private List<Change> changesOf(Tunable target) {
        return changes.values().stream().filter(change -> change.target.prefix().equals(target.prefix())).toList();
    }

    /** Puts the {@code successor} of each change in its place or, without one, the original value. */
    private void takeBack(
            Tunable target, List<Change> undone, Function<Change, @Nullable Change> successor, String action) {
        Map<String, Object> before = target.values().get();
        Map<String, Object> after = new HashMap<>(before);
        undone.forEach(change -> after.compute(change.setting.key(),
                (_, _) -> successor.apply(change) instanceof Change next ? next.value : change.original));
        target.change().accept(after);
        for (Change change : undone) {
            changes.compute(change.setting.name(), (_, _) -> successor.apply(change));
            log(action, change.setting, before.get(change.setting.key()), after.get(change.setting.key()), "");
        }
    }

    private static void log(String action, Setting<?> setting, @Nullable Object from, @Nullable Object to, String end) {
        log(action + " " + setting.name() + " from " + spell(from) + " to " + spell(to) + end + ".");
    }

    /** A principal's name cannot forge a line. */
    static void log(String line) {
        LOG.warn(line.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?"));
    }

    private static Object spell(@Nullable Object value) {
        return value == null ? "nothing" : Values.spell(value);
    }

    synchronized List<Shown> list() {
        return changes.values().stream().map(change -> new Shown(
                change.setting.name(), Values.spell(change.value),
                change.original == null ? null : Values.spell(change.original), change.who, change.at,
                change.expiresAt)).toList();
    }

    /** Flat keys, so that it can be pasted at the end of any {@code application.yml}. */
    synchronized String yaml(List<Shown> others) {
        Map<String, Object> lines = new TreeMap<>();
        others.forEach(other -> lines.put(other.property(), other.value()));
        changes.forEach((property, change) -> {
            lines.put(property, change.value);
            if (change.setting.key().equals("adaptive") && change.value.equals(false)) { // It may have had no permits.
                lines.put(change.target.prefix() + ".permits", change.target.values().get().get("permits"));
            }
        });
        return lines.entrySet().stream()
                .map(line -> quoted(line.getKey()) + ": " + Values.spell(line.getValue()) + "\n")
                .collect(Collectors.joining());
    }

    private static String quoted(String key) {
        return key.matches("[\\w.\\[\\]-]+") ? key : "'" + key.replace("'", "''") + "'";
    }

    /** One override, as the endpoints show it. It has no {@code original} if the setting had no value. */
    record Shown(
            String property, Object value, @Nullable Object original, String by, Instant at,
            @Nullable Instant expiresAt) {}

    private static final class Change {

        final Tunable target;
        final Setting<?> setting;
        final Object value;
        final @Nullable Object original;
        final String who;
        final Instant at = Instant.now();
        final @Nullable Instant expiresAt;

        /** The override that applies again when this one expires. */
        final @Nullable Change beneath;
        boolean expired;

        Change(Tunable target, Setting<?> setting, Object value, @Nullable Object original, String who,
                @Nullable Duration lifetime, @Nullable Change earlier) {
            this.target = target;
            this.setting = setting;
            this.value = value;
            this.original = original;
            this.who = who;
            this.expiresAt = lifetime == null ? null : at.plus(lifetime);
            this.beneath = expiresAt == null || earlier == null ? null : earlier.outlasting(expiresAt);
        }

        /** So that an override which is renewed again and again makes no chain. */
        private @Nullable Change outlasting(Instant end) {
            return expiresAt == null || expiresAt.isAfter(end) ? this
                    : beneath == null ? null : beneath.outlasting(end);
        }

        @Nullable Change survivor() {
            return beneath == null || !beneath.expired ? beneath : beneath.survivor();
        }
    }
}
