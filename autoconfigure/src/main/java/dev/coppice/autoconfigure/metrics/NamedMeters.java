package dev.coppice.autoconfigure.metrics;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.snapshot.ChannelSnapshot;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.RootCounts;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.spi.RuntimeListener;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Registers the meters of each gate, kind of root and channel, as the runtime announces it. */
final class NamedMeters implements RuntimeListener {

    private static final RootCounts NONE = new RootCounts(0, 0, 0, 0, 0, Duration.ZERO);

    private final Meters<RuntimeSnapshot> all;
    private final NameCap channels;
    private final Set<List<Object>> registered = ConcurrentHashMap.newKeySet();

    NamedMeters(Meters<RuntimeSnapshot> all, NameCap channels) {
        this.all = all;
        this.channels = channels;
        rootKindAdded(RootScope.REQUEST); // So that a dashboard has it before the first request.
    }

    @Override
    public void gateAdded(GateSnapshot.Kind kind, String name) {
        if (!registered.add(List.of(kind, name))) {
            return;
        }
        Function<RuntimeSnapshot, @Nullable GateSnapshot> gate = snapshot -> snapshot.gates().stream()
                .filter(each -> each.kind() == kind && each.name().equals(name)).findFirst().orElse(null);
        Meters<GateSnapshot> meters = all.part("gate", gate).tagged("kind", tagOf(kind)).tagged("gate", name);
        addRefusals(meters);
        meters.gauge("capacity", "Permits that a gate has now", GateSnapshot::capacity)
                .gauge("active", "Permits of a gate that are in use", GateSnapshot::inUse)
                .gauge("waiting", "Callers in a gate's queue", GateSnapshot::waiting)
                .gauge("overloaded", "1 while a gate is overloaded", each -> each.overloaded() ? 1 : 0)
                .gauge("saturation", "Demand over capacity at a gate", GateSnapshot::saturation)
                .gauge("shed.rate", "Callers turned away in the last second", GateSnapshot::shedRate)
                .time("baseline", "An adaptive limit's unloaded latency, or the recent hold", GateSnapshot::baseline)
                .time("queue.delay", "How long callers have recently waited", GateSnapshot::queueDelay)
                .timer("wait", "Waits at a gate, however they ended", GateSnapshot::waits, GateSnapshot::totalWait)
                .timer("hold", "Times for which a permit was held", GateSnapshot::holds, GateSnapshot::totalHold)
                .counter("withdrawn", "Waits that ended by a cancellation or a deadline", GateSnapshot::withdrawn);
        if (kind == GateSnapshot.Kind.LIMIT) {
            all.part("limit", gate).tagged("limit", name)
                    .gauge("permits", "Calls that may run at once", GateSnapshot::capacity)
                    .gauge("active", "Permits in use", GateSnapshot::inUse)
                    .gauge("waiting", "Callers that wait for a permit", GateSnapshot::waiting)
                    .counter("refused", "Calls that a limit turned away", GateSnapshot::refused)
                    .timer("wait", "Waits for a permit", GateSnapshot::waits, GateSnapshot::totalWait);
        } else if (kind == GateSnapshot.Kind.ADMISSION) {
            all.part("requests", gate).tagged("bound", name)
                    .gauge("active", "Requests being handled", GateSnapshot::inUse)
                    .gauge("max", "The bound on requests being handled", GateSnapshot::capacity)
                    .counter("refused", "Requests refused at admission", GateSnapshot::refused);
        }
    }

    private static void addRefusals(Meters<GateSnapshot> gate) {
        for (Priority priority : Priority.values()) {
            for (GateSnapshot.Reason reason : GateSnapshot.Reason.values()) {
                gate.tagged("priority", tagOf(priority)).tagged("reason", tagOf(reason))
                        .counter("refused", "Callers that a gate turned away", each -> each.refusals().stream()
                                .filter(refused -> refused.priority() == priority && refused.reason() == reason)
                                .mapToLong(GateSnapshot.Refused::count).sum());
            }
        }
    }

    private static String tagOf(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public void rootKindAdded(String kind) {
        if (!registered.add(List.of("root", kind))) {
            return;
        }
        Meters<RootCounts> roots =
                all.part("roots", snapshot -> snapshot.roots().getOrDefault(kind, NONE)).tagged("kind", kind);
        String ended = "Root scopes that have ended";
        roots.gauge("live", "Root scopes that are running or waiting", RootCounts::live)
                .timer("duration", "Root scopes' time from start to end", RootCounts::ended, RootCounts::totalTime);
        roots.tagged("outcome", "succeeded").counter("ended", ended, RootCounts::succeeded);
        roots.tagged("outcome", "failed").counter("ended", ended, RootCounts::failed);
        roots.tagged("outcome", "timed_out").counter("ended", ended, RootCounts::timedOut);
        roots.tagged("outcome", "cancelled").counter("ended", ended, RootCounts::cancelled);
    }

    @Override
    public void channelAdded(String name) {
        if (!channels.admits(name) || !registered.add(List.of("channel", name))) {
            return;
        }
        all.part("channel", snapshot -> snapshot.channels().get(name)).tagged("channel", name)
                .gauge("depth", "Buffered items", ChannelSnapshot::depth)
                .gauge("capacity", "Items that can be buffered", ChannelSnapshot::capacity)
                .gauge("waiting.senders", "Senders that wait for room", ChannelSnapshot::waitingSenders)
                .gauge("waiting.receivers", "Receivers that wait for an item", ChannelSnapshot::waitingReceivers)
                .counter("waits", "Sends that had to wait", ChannelSnapshot::waits)
                .counter("refused", "Sends that failed for lack of room", ChannelSnapshot::refused)
                .counter("dropped", "Items discarded to make room", ChannelSnapshot::dropped);
    }
}
