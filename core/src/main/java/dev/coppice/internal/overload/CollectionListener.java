package dev.coppice.internal.overload;

import com.sun.management.GarbageCollectionNotificationInfo;
import dev.coppice.internal.timer.Timers;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** Tells a {@link HeapGate} of each garbage collection. */
final class CollectionListener implements NotificationListener {
    private final HeapGate heap;
    private final Timers clock;
    private final Set<String> heapPools = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP).map(MemoryPoolMXBean::getName)
            .collect(Collectors.toUnmodifiableSet());
    private final List<NotificationEmitter> collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(NotificationEmitter.class::isInstance).map(NotificationEmitter.class::cast).toList();

    CollectionListener(HeapGate heap, Timers clock) {
        this.heap = heap;
        this.clock = clock;
    }

    /** Returns the part of the heap that is in use now, garbage included. */
    static double occupancy() {
        Runtime jvm = Runtime.getRuntime();
        return (double) (jvm.totalMemory() - jvm.freeMemory()) / jvm.maxMemory();
    }

    void start() {
        collectors.forEach(collector -> collector.addNotificationListener(this, null, null));
    }

    void stop() {
        for (NotificationEmitter collector : collectors) {
            try {
                collector.removeNotificationListener(this);
            } catch (ListenerNotFoundException _) {
                // It was never started.
            }
        }
    }

    /** A concurrent collector reports its pauses without an occupancy, and its cycles, which stop nothing, with one. */
    @Override
    public void handleNotification(Notification notification, @Nullable Object handback) {
        GarbageCollectionNotificationInfo collection =
                GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
        long used = collection.getGcInfo().getMemoryUsageAfterGc().entrySet().stream()
                .filter(pool -> heapPools.contains(pool.getKey())).mapToLong(pool -> pool.getValue().getUsed()).sum();
        long paused = collection.getGcName().endsWith("Cycles") ? 0 : collection.getGcInfo().getDuration();
        if (used > 0) {
            heap.noteCollection((double) used / Runtime.getRuntime().maxMemory(), TimeUnit.MILLISECONDS.toNanos(paused),
                    clock.now());
        }
    }
}
