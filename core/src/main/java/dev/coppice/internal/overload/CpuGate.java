package dev.coppice.internal.overload;

import static java.util.Objects.requireNonNull;

import dev.coppice.OverloadedException;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.Requester;
import dev.coppice.internal.scheduler.Carriers;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import java.util.concurrent.TimeUnit;

/**
 * The processors as a gate. A scheduler's queue has no priorities and cannot be shed. So while the processors are
 * short, the routes that keep them busy wait here instead, and just enough of them run to leave none idle.
 */
final class CpuGate {

    /** It engages once this many threads for each processor want one, in this many looks in a row. */
    private static final int CROWD = 4;
    private static final int LOOKS = 3;
    /** Unless trees have this part of the processors, the crowd is somebody else's doing. */
    private static final double OWN_PART = 0.6;
    private static final int RUNNABLE_PER_PROCESSOR = 2;
    private static final long LINGER = TimeUnit.SECONDS.toNanos(1);
    private static final double WEIGHT = 0.3;
    private static final double CROWDED_WEIGHT = 0.1;
    private static final double MOSTLY = 0.75;

    private final PermitGate gate;
    private final SheddingPolicy policy;
    private final int processors;
    private final ColdStart coldStart;
    private volatile boolean engaged;
    private volatile boolean starved;
    private volatile boolean contended;

    // The watching thread only.
    private int crowdedLooks;
    private long neededAt;
    private double crowdedPart;
    private double running;
    /** How many holders wait for something else than a processor. Each of them is worth another permit. */
    private double blocked;

    CpuGate(int processors, ColdStart coldStart, Timers clock) {
        this.coldStart = coldStart;
        this.processors = processors;
        this.gate = SheddingPolicy.newGate(
                new GateLabel(GateSnapshot.Kind.CPU, "cpu", "Add processors or instances, or profile the "
                        + "routes that are shed. If the processors are idle, the server's threads are all blocked."),
                new Capacity.Fixed(RUNNABLE_PER_PROCESSOR * processors), Integer.MAX_VALUE, clock);
        this.policy = SheddingPolicy.of(gate);
        policy.detector.noteUse(clock.now());
    }

    PermitGate gate() {
        return gate;
    }

    /** Returns true if threads have mostly queued for a processor of late, whoever keeps those busy. */
    boolean isContended() {
        return contended;
    }

    /** Returns true if they do so in a {@link ColdStart} on a busy machine. */
    boolean isStarved() {
        return starved;
    }

    /** Makes a root that has just been admitted wait for its turn, if its route has to and it may still be shed. */
    void pass(Root root, String route, boolean sheddable) {
        AdmissionTicket ticket = requireNonNull(AdmissionTicket.of(root));
        if (!engaged || !ticket.route.isHeavy() || !sheddable) {
            ticket.releaseCpuPermit();
            return;
        }
        if (ticket.hasCpuPermit()) {
            return;
        }
        ThreadState thread = ThreadState.current();
        GatePermit permit = GateWaits.atAdmission(gate, root, route, thread, Nanos.FOREVER);
        if (thread.javaThread().isVirtual()) {
            Carriers.letOthersGoFirst(); // Or the holders would hand the carriers on among themselves for good.
        }
        ticket.setCpuPermit(permit); // Only now, or the sampler would take it for a holder that is blocked.
    }

    /** Counts a root that has waited too long for a thread, and returns its exception. */
    OverloadedException refuseUnstarted(Requester root, String whom) {
        policy.countShedAtAdmission(root.priority(), true);
        return OverloadErrors.unstarted(gate, root.queuedFor(), whom);
    }

    /**
     * Takes in one look at the threads, and says whether the next should come soon.
     *
     * @param onProcessors how many threads of trees are running
     * @param wanting how many threads, of trees or yet to start, are running or ready to
     * @param blockedHolders how many of the trees that hold a permit have no such thread
     * @param carriersFull whether trees have every carrier. Jetty then stops reading, so its queue is out of sight.
     */
    boolean adjust(long now, int onProcessors, long wanting, int blockedHolders, boolean carriersFull) {
        running += WEIGHT * (Math.min(onProcessors, processors) - running);
        boolean crowded = carriersFull || wanting > (long) CROWD * processors;
        crowdedLooks = crowded ? Math.min(LOOKS, crowdedLooks + 1) : 0;
        crowdedPart += CROWDED_WEIGHT * ((crowded ? 1 : 0) - crowdedPart);
        contended = crowdedPart > MOSTLY;
        boolean cold = coldStart.isStarved(now, crowded);
        starved = cold && contended;
        if (cold) {
            engaged = false;
        } else if ((crowdedLooks == LOOKS && running >= OWN_PART * processors) || gate.waiting() > 0) {
            neededAt = now;
            engaged = true;
        } else if (now - neededAt > LINGER) {
            engaged = false;
        }
        blocked += WEIGHT * (blockedHolders - blocked);
        if (wanting < processors && gate.waiting() > 0) {
            blocked = Math.max(blocked, gate.inUse()); // A processor is idle.
        }
        int permits = Math.min(PermitGate.MAX_PERMITS, RUNNABLE_PER_PROCESSOR * processors + (int) Math.round(blocked));
        if (permits != gate.capacity()) {
            gate.resize(permits);
        }
        return engaged || crowded;
    }
}
