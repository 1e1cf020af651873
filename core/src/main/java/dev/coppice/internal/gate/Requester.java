package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.internal.report.TreeTime;
import org.jspecify.annotations.Nullable;

/** What a gate needs to know of the root on whose behalf a permit is requested. Any of its threads may ask. */
public interface Requester {
    Priority priority();

    @Nullable String tenant();

    /** Returns what stands for its route, if it has been admitted. */
    @Nullable Object route();

    /** Returns how long it had waited for a thread when it began. */
    long queuedFor();

    /** Returns true if a client waits for it, so that a long wait is a sign of overload. */
    boolean isInteractive();

    /** Returns true if its backlog stays at a broker, so that it is better slowed down than rejected. */
    boolean isBuffered();

    /** Returns true if it may be rejected midway. {@code byDefault} applies if it has not asked to be admitted. */
    boolean mayBeShed(boolean byDefault);

    /** Returns true if it has been admitted, is all or nothing, and has had no effect, nor other work that may. */
    boolean mayBeCut();

    /** Returns where its waits are timed. */
    TreeTime time();

    /** Returns its history at {@code gate}, which is made on first use. */
    GateVisit visit(PermitGate gate);
}
