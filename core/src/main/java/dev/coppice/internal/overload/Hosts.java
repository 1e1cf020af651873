package dev.coppice.internal.overload;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.Job;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.NodeCaller;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Permit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The {@link AutomaticLimit}s of the hosts that admitted requests call. */
final class Hosts {
    private static final int MAX_HOSTS = 1024;
    /** That of the longest name in the DNS, with a port. */
    private static final int MAX_NAME = 260;

    private final LruMap<String, AutomaticLimit> limits;
    private final Timers clock;
    private final BooleanSupplier cpuIsContended;

    Hosts(AutomaticGates gates, BooleanSupplier cpuIsContended) {
        this.cpuIsContended = cpuIsContended;
        this.clock = gates.clock;
        this.limits = new LruMap<>(
                MAX_HOSTS, host -> new AutomaticLimit(GateSnapshot.Kind.HOST, host, gates), AutomaticLimit::lastUse);
    }

    /** See {@link Caller#enterHost}. */
    @Nullable Permit enter(Node node, AdmissionTicket ticket, String host) {
        ThreadState thread = ThreadState.current();
        Caller caller = requireNonNull(NodeCaller.of(node));
        // Cleanup runs in a shield, and has no time for a queue.
        boolean cleanup = thread.isCancelled() || caller.shield() != null;
        if (cleanup || host.length() > MAX_NAME || HeldResource.anyMatch(
                thread.held(), held -> held instanceof PermitGate gate && gate.kind() == Bound.Kind.LIMIT)) {
            return null;
        }
        AutomaticLimit limit = limits.get(host);
        GatePermit permit = limit.gate() instanceof PermitGate gate ? GateWaits.forCall(gate, node, thread) : null;
        AutomaticLimit.Call call = limit.begin(permit, Job.remaining(node), clock.now());
        AtomicBoolean ended = new AtomicBoolean();
        return outcome -> {
            if (!ended.getAndSet(true)) {
                long now = clock.now();
                call.end(outcomeOf(caller, outcome), cpuIsContended.getAsBoolean(), now);
                if (limit.gate() != null) {
                    ticket.noteLimitedCall(now - call.startedAt);
                }
            }
        };
    }

    private static Permit.Outcome outcomeOf(Caller caller, Permit.Outcome reported) {
        if (caller.pendingCancellation() instanceof Cancellation cut) {
            return cut.isOwnTimeout() ? Permit.Outcome.FAILED : Permit.Outcome.IGNORED;
        }
        return reported;
    }
}
