package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.internal.util.Nanos;
import org.jspecify.annotations.Nullable;

/** Who asks for one permit, and on what terms. */
public final class PermitRequest {
    /** For a caller outside every tree. */
    public static final PermitRequest ANONYMOUS = new PermitRequest(null, Terms.ORDINARY, Nanos.FOREVER);
    /** For a job that keeps its place in the queue once it has one, because nobody would see its rejection. */
    public static final PermitRequest UNATTENDED = new PermitRequest(null, Terms.SHIELDED, Nanos.FOREVER);

    final @Nullable GateVisit visit;
    /** The time until the caller's deadline. */
    public final long remaining;
    private final Terms terms;

    private PermitRequest(@Nullable GateVisit visit, Terms terms, long remaining) {
        this.visit = visit;
        this.terms = terms;
        this.remaining = remaining;
    }

    /** Makes a root's request. */
    public static PermitRequest of(Requester requester, PermitGate gate, Terms terms, long remaining) {
        return new PermitRequest(requester.visit(gate), terms, remaining);
    }

    /** Returns the same request, to be served in order of arrival, whatever its priority and tenant. */
    public PermitRequest inOrderOfArrival() {
        return new PermitRequest(visit, Terms.FIFO, remaining);
    }

    public @Nullable Requester requester() {
        return visit == null ? null : visit.requester;
    }

    /** Returns the visit that decides its place in the queue, if one does. */
    @Nullable GateVisit ordering() {
        return terms == Terms.FIFO ? null : visit;
    }

    Priority priority() {
        return ordering() instanceof GateVisit own ? own.requester.priority() : Priority.NORMAL;
    }

    @Nullable String tenant() {
        return ordering() instanceof GateVisit own ? own.requester.tenant() : null;
    }

    @Nullable Object route() {
        return ordering() instanceof GateVisit own ? own.requester.route() : null;
    }

    /** Returns true if its root has had a permit of this gate, and so goes ahead. */
    public boolean hasHadPermit() {
        return visit != null && visit.hadPermit;
    }

    boolean isBackground() {
        return terms != Terms.FIFO && !isInteractive();
    }

    boolean isInteractive() {
        return visit != null && visit.requester.isInteractive();
    }

    boolean isBuffered() {
        return ordering() instanceof GateVisit own && own.requester.isBuffered();
    }

    /** Returns true if it may lose its place. {@code byDefault} applies to work that has not asked to be admitted. */
    boolean mayBeDropped(boolean byDefault) {
        if (terms == Terms.SHIELDED || isBuffered()) {
            return false;
        }
        return terms == Terms.AT_ADMISSION || (visit == null ? byDefault : visit.requester.mayBeShed(byDefault));
    }

    /** Returns true if its deadline would cut it in the queue, so that it loses nothing by being refused earlier. */
    boolean mayBeCut() {
        return terms != Terms.SHIELDED && visit != null && visit.requester.mayBeCut();
    }

    void noteGranted() {
        if (visit != null && !visit.hadPermit) {
            visit.hadPermit = true;
        }
    }

    /** How a request is treated, beyond what its root says. */
    public enum Terms {
        ORDINARY,
        /** It is never shed. */
        SHIELDED,
        /** Its root has done nothing yet, so it may be shed even if it is not repeatable. */
        AT_ADMISSION,
        /** Its priority and tenant do not count. */
        FIFO
    }
}
