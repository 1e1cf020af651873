package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.TaskRuntime;
import dev.coppice.internal.Engine;
import dev.coppice.internal.util.Nanos;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A canceller marks a scope and interrupts its thread, as the dispatcher would, while that thread leaves it. */
@NullMarked
@JCStressTest
@State
@Outcome(id = "true, false", expect = Expect.ACCEPTABLE, desc = "Cancelled in time, and the interrupt was cleared")
@Outcome(id = "false, false", expect = Expect.ACCEPTABLE, desc = "Too late")
@Outcome(id = {"true, true", "false, true"}, expect = Expect.FORBIDDEN, desc = "The interrupt outlived its scope")
public class CancelAgainstExit {
    private static final TreeContext FOREST = Engine.of(TaskRuntime.builder().build()).context();

    private volatile @Nullable ScopeNode opened;
    private volatile boolean cancellerIsDone;

    @Actor
    public void owner(ZZ_Result result) {
        ScopeNode.run(FOREST, "scope", Nanos.FOREVER, scope -> opened = scope);
        while (!cancellerIsDone) {
            Thread.onSpinWait();
        }
        result.r2 = Thread.interrupted();
    }

    @Actor
    public void canceller(ZZ_Result result) {
        ScopeNode scope;
        while ((scope = opened) == null) {
            Thread.onSpinWait();
        }
        result.r1 = scope.trySetReason(CancelReason.of(CancelCause.REQUESTED, scope).force());
        requireNonNull(scope.thread()).interruptIfCancelled();
        cancellerIsDone = true;
    }
}
