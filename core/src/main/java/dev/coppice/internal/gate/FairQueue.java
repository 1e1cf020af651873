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
 *   <li>Then the tenant that holds the fewest permits, and of its routes the one that does. So they share the permits'
 *       time, however long each one's holds are. Background work is a tenant whose permits count for more.
 *   <li>The roots of each such {@link Flow} go as they came.
 * </ol>
 */
public final class FairQueue {
    /** How many groups are looked at, in search of one that is in time or may be rejected. */
    private static final int SEARCH = 64;

    private final List<PriorityLevel> levels = Stream.of(Priority.values()).map(_ -> new PriorityLevel()).toList();
    private final WaitQueue<Waiter> buffered = new WaitQueue<>();
    /** Set once admitted requests use the gate. Until then, background work is served like any other. */
    private volatile boolean backgroundYields;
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

    /** Any thread may call this. */
    public void preferRequests() {
        if (!backgroundYields) {
            backgroundYields = true;
        }
    }

    /** Returns the weight of the interactive waiters. */
    public long work() {
        return levels.stream().mapToLong(PriorityLevel::work).sum();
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
        boolean background = backgroundYields && request.isBackground();
        GateVisit skipping = !background && request.ordering() instanceof GateVisit visit && visit.trySkipAhead(now)
                ? visit : null;
        if (skipping != null && skipping.group != null) {
            return skipping.group;
        }
        Flow flow = level(request.priority()).flow(background ? Tenant.BACKGROUND : request.tenant(), request.route());
        WaiterGroup group = new WaiterGroup(flow, skipping != null && skipping.hadPermit);
        if (!group.started && flow.groups.size() == 1) {
            flow.turn.moveTo(flow.level.turns);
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
        group.flow.level.dropIfUnused(group.flow);
        return true;
    }

    private void count(Waiter waiter, WaiterGroup group, int change) {
        Flow flow = group.flow;
        flow.waiting += change;
        flow.tenant.waiting += change;
        flow.level.waiting += change;
        if (waiter.interactive) {
            interactiveGroups -= Integer.signum(group.interactive);
            group.interactive += change;
            interactiveGroups += Integer.signum(group.interactive);
            interactive += change;
            long work = (long) change * waiter.weight;
            group.work += work;
            flow.work += work;
            flow.tenant.demand += work;
            flow.level.work += work;
        }
    }

    /** Returns a copy of the queue, in no particular order. */
    public List<Waiter> waiters() {
        List<Waiter> all = new ArrayList<>();
        Consumer<WaiterGroup> add = group -> group.waiters.forEach(all::add);
        for (PriorityLevel level : levels) {
            level.started.forEach(add);
            level.turns.forEach(flow -> flow.groups.forEach(add));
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
        return (level.started.size() > 0 ? level.started.first() : inTime(level.nextInTurn(), now, pace))
                .waiters.first();
    }

    /** Passes over roots that would give up before they had all their permits, and so waste the first few. */
    private static WaiterGroup inTime(Flow flow, long now, long pace) {
        WaitQueue.Place<WaiterGroup> place = requireNonNull(flow.groups.firstPlace());
        for (int seen = 1; seen < SEARCH && place.next() instanceof WaitQueue.Place<WaiterGroup> behind; seen++) {
            WaiterGroup group = place.value();
            if (group.size() == 1 || group.waiters.first().givesUpAt - now > 1.5 * pace * group.size()) {
                break;
            }
            place = behind;
        }
        return place.value();
    }

    /** A waiter is about to get a permit. The rest of its group moves to the front, and its flow to the back. */
    Flow serve(Waiter waiter) {
        WaiterGroup group = requireNonNull(waiter.group);
        served++;
        if (!group.started) {
            group.started = true;
            group.place.moveTo(group.flow.level.started);
            group.flow.turn.moveTo(group.flow.level.turns);
        }
        group.flow.noteGranted();
        return group.flow;
    }

    /** Returns who is rejected, now that {@code newcomer} has overfilled the queue: the last of those behind it. */
    Waiter surplus(Waiter newcomer) {
        WaiterGroup group = requireNonNull(newcomer.group);
        for (int index = levels.size() - 1; levels.get(index) != group.flow.level; index--) {
            PriorityLevel lower = levels.get(index);
            if (lower.waiting > 0) {
                Waiter last = lastIn(lower.longest(tenant -> tenant.waiting).longestGroups(), group);
                if ((last == null ? lastIn(lower.started, group) : last) instanceof Waiter displaced) {
                    return displaced;
                }
            }
        }
        Tenant own = group.flow.tenant;
        Tenant longest = group.flow.level.longest(tenant -> tenant.waiting);
        boolean fromOthers = longest.waiting > own.waiting || own.longestGroups().size() == 0;
        return Objects.requireNonNullElse(lastIn((fromOthers ? longest : own).longestGroups(), group), newcomer);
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
