package dev.coppice.internal;

import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.internal.channel.BoundedChannel;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.limit.Limits;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.pool.ThreadPool;
import dev.coppice.internal.report.RuntimeListeners;
import dev.coppice.snapshot.ChannelSnapshot;
import dev.coppice.snapshot.LimitSnapshot;
import dev.coppice.spi.RuntimeListener;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** All of one runtime's bounds: its pools, limits and named channels, and the gates that integrations add. */
final class Bounds {
    final ThreadPool blocking;
    final ThreadPool compute;
    final Limits limits;
    private final AdmissionControl admission;
    private final RuntimeListeners listeners;
    private final List<PermitGate> added = new CopyOnWriteArrayList<>();
    private final Map<String, BoundedChannel<?>> channels = new ConcurrentHashMap<>();

    Bounds(ThreadPool blocking, ThreadPool compute, Limits limits, AdmissionControl admission,
            RuntimeListeners listeners) {
        this.blocking = blocking;
        this.compute = compute;
        this.limits = limits;
        this.admission = admission;
        this.listeners = listeners;
    }

    PermitGate add(PermitGate gate) {
        added.add(gate);
        listeners.tell(listener -> listener.gateAdded(gate.label().kind(), gate.name()));
        return gate;
    }

    <T> Channel<T> addChannel(String name, int capacity, Overflow overflow) {
        BoundedChannel<T> channel = new BoundedChannel<>(name, capacity, overflow, self -> channels.remove(name, self));
        if (channels.merge(name, channel, (old, _) -> old.hasEnded() ? channel : old) != channel) {
            throw new IllegalArgumentException("There already is a channel named '" + name + "'. Close it first.");
        }
        listeners.tell(listener -> listener.channelAdded(name));
        return channel;
    }

    void announce(RuntimeListener listener) {
        gates().forEach(gate -> listener.gateAdded(gate.label().kind(), gate.name()));
        channels.keySet().forEach(listener::channelAdded);
    }

    List<PermitGate> gates() {
        List<PermitGate> all = new ArrayList<>(List.of(blocking.gate(), compute.gate()));
        limits.all().forEach(limit -> all.add(limit.gate()));
        all.addAll(added);
        all.addAll(admission.gates());
        return all;
    }

    /** Returns the gates and the channels. */
    List<Bound> all() {
        List<Bound> all = new ArrayList<>(gates());
        all.addAll(channels.values());
        return all;
    }

    Map<String, LimitSnapshot> limitSnapshots() {
        Map<String, LimitSnapshot> byName = new TreeMap<>();
        limits.all().forEach(limit -> byName.put(limit.name(), limit.snapshot()));
        return Collections.unmodifiableMap(byName);
    }

    Map<String, ChannelSnapshot> channelSnapshots() {
        Map<String, ChannelSnapshot> byName = new TreeMap<>();
        channels.forEach((name, channel) -> byName.put(name, channel.snapshot()));
        return Collections.unmodifiableMap(byName);
    }
}
