package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.Priority;
import dev.coppice.internal.util.WaitQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A gate's waiters, in the order in which they are served. It has no thread and reads no clock, and is guarded by the
 * gate's lock.
 *
 * <ol>
 *   <li>A {@linkplain Requester#isBuffered buffered} waiter goes no later than it would in a FIFO queue.
 *   <li>Otherwise a higher priority goes first.
 *   <li>Within it, roots that have had a permit go first, so that what was started is finished.
 *   <li>Then the tenants take turns.
 *   <li>Each tenant's roots go as they came.
 * </ol>
 */
public final class FairQueue {
    /** How many groups are looked at, in search of one that is in time or may be rejected. */
    private static final int SEARCH = 64;

    private final List<PriorityLevel> levels = Stream.of(Priority.values()).map(_ -> new PriorityLevel()).toList();
    private final WaitQueue<Waiter> buffered = new WaitQueue<>();
    private long served;
    private int interactive;
    private int interactiveGroups;

    /** Returns the levels, highest priority first. */
    public List<PriorityLevel> levels() {
        return levels;
    }

    @SuppressWarnings("EnumOrdinal") // The order is part of its contract.
    public PriorityLevel level(Priority priority) {
        return levels.get(priority.ordinal());
    }

    /** Returns how many of the waiters are {@linkplain Waiter#interactive interactive}. */
    public int interactive() {
        return interactive;
    }

    /** Returns how many groups those belong to. */
    public int interactiveGroups() {
        return interactiveGroups;
    }

    void add(Waiter waiter, long now) {
        WaiterGroup group = groupFor(waiter.request, now);
        waiter.place = group.waiters.add(waiter);
        waiter.group = group;
        if (waiter.request.isBuffered()) {
            waiter.fifoPlace = buffered.add(waiter);
            waiter.fifoTurn = served + levels.stream().mapToInt(level -> level.waiting).sum();
        }
        count(waiter, group, 1);
    }

    private WaiterGroup groupFor(PermitRequest request, long now) {
        GateVisit skipping = request.ordering() instanceof GateVisit visit && visit.trySkipAhead(now) ? visit : null;
        if (skipping != null && skipping.group != null) {
            return skipping.group;
        }
        TenantQueue tenant = level(request.priority()).tenant(request.tenant());
        WaiterGroup group = new WaiterGroup(tenant, skipping != null && skipping.hadPermit);
        if (!group.started && tenant.groups.size() == 1) {
            tenant.turn.moveTo(tenant.level.turns);
        }
        if (skipping != null) {
            skipping.group = group;
        }
        return group;
    }

    /** Takes a waiter out, and returns true if it was in. */
    boolean remove(Waiter waiter) {
        WaiterGroup group = waiter.group;
        if (group == null) {
            return false;
        }
        requireNonNull(waiter.place).leave();
        if (waiter.fifoPlace != null) {
            waiter.fifoPlace.leave();
        }
        waiter.group = null;
        count(waiter, group, -1);
        if (group.size() == 0) {
            group.place.leave();
            if (waiter.request.visit instanceof GateVisit visit && visit.group == group) {
                visit.group = null;
            }
        }
        group.tenant.level.dropIfUnused(group.tenant);
        return true;
    }

    private void count(Waiter waiter, WaiterGroup group, int change) {
        TenantQueue tenant = group.tenant;
        tenant.waiting += change;
        tenant.level.waiting += change;
        if (waiter.interactive) {
            interactiveGroups -= Integer.signum(group.interactive);
            group.interactive += change;
            interactiveGroups += Integer.signum(group.interactive);
            tenant.interactive += change;
            tenant.level.interactive += change;
            interactive += change;
        }
    }

    /** Returns a copy of the queue, in no particular order. */
    public List<Waiter> waiters() {
        List<Waiter> all = new ArrayList<>();
        Consumer<WaiterGroup> add = group -> group.waiters.forEach(all::add);
        for (PriorityLevel level : levels) {
            level.started.forEach(add);
            level.turns.forEach(tenant -> tenant.groups.forEach(add));
        }
        return all;
    }

    /**
     * Returns who gets the next permit. The queue is not empty.
     *
     * @param pace the time between two permits
     */
    Waiter next(long now, long pace) {
        if (buffered.size() > 0 && buffered.first().fifoTurn <= served) {
            return buffered.first();
        }
        int index = 0;
        while (levels.get(index).waiting == 0) {
            index++;
        }
        PriorityLevel level = levels.get(index);
        return (level.started.size() > 0 ? level.started.first() : inTime(level.turns.first(), now, pace))
                .waiters.first();
    }

    /** Passes over roots that would give up before they had all their permits, and so waste the first few. */
    private static WaiterGroup inTime(TenantQueue tenant, long now, long pace) {
        WaitQueue.Place<WaiterGroup> place = requireNonNull(tenant.groups.firstPlace());
        for (int seen = 1; seen < SEARCH && place.next() instanceof WaitQueue.Place<WaiterGroup> behind; seen++) {
            WaiterGroup group = place.value();
            if (group.size() == 1 || group.waiters.first().givesUpAt - now > 1.5 * pace * group.size()) {
                break;
            }
            place = behind;
        }
        return place.value();
    }

    /** A waiter is about to get a permit. The rest of its group moves to the front, and its tenant to the back. */
    void serve(Waiter waiter) {
        WaiterGroup group = requireNonNull(waiter.group);
        served++;
        if (!group.started) {
            group.started = true;
            group.place.moveTo(group.tenant.level.started);
            group.tenant.turn.moveTo(group.tenant.level.turns);
        }
    }

    /** Returns who is rejected, now that {@code newcomer} has overfilled the queue: the last of those behind it. */
    Waiter surplus(Waiter newcomer) {
        WaiterGroup own = requireNonNull(newcomer.group);
        for (int index = levels.size() - 1; levels.get(index) != own.tenant.level; index--) {
            PriorityLevel lower = levels.get(index);
            if (lower.waiting > 0) {
                Waiter last = lastIn(lower.longest(tenant -> tenant.waiting).groups, own);
                if ((last == null ? lastIn(lower.started, own) : last) instanceof Waiter displaced) {
                    return displaced;
                }
            }
        }
        TenantQueue longest = own.tenant.level.longest(tenant -> tenant.waiting);
        boolean fromOthers = longest.waiting > own.tenant.waiting || own.tenant.groups.size() == 0;
        return Objects.requireNonNullElse(lastIn((fromOthers ? longest : own.tenant).groups, own), newcomer);
    }

    private static @Nullable Waiter lastIn(WaitQueue<WaiterGroup> groups, WaiterGroup newcomers) {
        WaitQueue.Place<WaiterGroup> place = groups.lastPlace();
        for (int seen = 0; seen < SEARCH && place != null && place.value() != newcomers; seen++) {
            Waiter last = place.value().waiters.last();
            if (last.mayBeDisplaced()) {
                return last;
            }
            place = place.previous();
        }
        return null;
    }
}
