package dev.coppice.internal.overload;

import static java.util.Objects.requireNonNull;

import dev.coppice.OverloadedException;
import dev.coppice.internal.adaptive.AutomaticCapacity;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.gate.ThreadWaiter;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.AllOrNothing;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.PermitRequests;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.tree.ScopeRoot;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How a thread waits at a gate that nobody has configured: the CPU's, a route's or a host's. */
final class GateWaits {
    private GateWaits() {}

    /** Waits for a root that has done nothing yet, and throws if it is shed. Returns null after {@code maxWait}. */
    static @Nullable GatePermit atAdmission(
            PermitGate gate, Root root, String route, ThreadState thread, long maxWait) {
        PermitRequest request = PermitRequest.of(root, gate, PermitRequest.Terms.AT_ADMISSION, thread.remaining());
        return permitOf(await(gate, thread, request, Waiter.Mode.WAIT_IF_ROOM, maxWait), gate, () -> route);
    }

    /** The same for a call in the midst of a root's work, which waits again if it turns out that it must finish. */
    static @Nullable GatePermit forCall(PermitGate gate, Node node, ThreadState thread) {
        PermitRequest request = PermitRequests.of(node, gate);
        if (gate.tryAcquire(request) instanceof GatePermit free) {
            return free.noteHolder();
        }
        ThreadWaiter waiter = await(gate, thread, request, Waiter.Mode.WAIT_IF_ROOM, AutomaticCapacity.LONGEST_WAIT);
        if (waiter.wasRejected() && PermitRequests.mustWaitAgain(node)) {
            waiter = await(gate, thread, request, Waiter.Mode.WAIT_REGARDLESS, AutomaticCapacity.LONGEST_WAIT);
        }
        AllOrNothing.catchUp(node);
        try {
            return permitOf(waiter, gate, thread::path);
        } catch (OverloadedException refusal) {
            ScopeRoot.noteRefusalOrTimeout(node, refusal);
            throw refusal;
        }
    }

    private static ThreadWaiter await(
            PermitGate gate, ThreadState thread, PermitRequest request, Waiter.Mode mode, long maxWait) {
        ThreadWaiter waiter = new ThreadWaiter(gate, thread, request, maxWait);
        waiter.await(mode);
        return waiter;
    }

    private static @Nullable GatePermit permitOf(ThreadWaiter waiter, PermitGate gate, Supplier<String> whom) {
        GatePermit permit = waiter.permitUnlessCancelled();
        if (waiter.wasRejected()) {
            throw OverloadErrors.refusal(gate, requireNonNull(waiter.refusal()), whom.get());
        }
        return permit == null ? null : permit.noteHolder();
    }
}
