package dev.coppice.internal.task;

import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.tree.AllOrNothing;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Nanos;
import org.jspecify.annotations.Nullable;

/** The wait for a task's outcome. */
final class TaskJoin {

    private TaskJoin() {}

    /** Returns what the joiner should be told, or null after a success. It throws the joiner's own cancellation. */
    static @Nullable Throwable await(TaskNode<?> task) {
        ThreadState joiner = ThreadState.current();
        CancelPoint point = CancelPoint.before(CancelPoint.Kind.JOIN, task.name());
        joiner.spend();
        if (point.during() || (!awaitEnd(task, joiner) && task.failure() == null)) {
            throw joiner.cancellation();
        }
        CancelReason reason = task.cancelReason();
        if (reason == null) {
            if (task.effects().isAllOrNothing() || task.effects().isOfAJob()) {
                AllOrNothing.throwIfJustCut(joiner);
            }
            point.after();
            return null;
        }
        task.observe();
        Throwable told = task.failure() instanceof Throwable own ? own : TaskOutcome.forJoiner(task, reason, joiner);
        point.after();
        return told;
    }

    /** Returns false if the joiner is cancelled first. */
    private static boolean awaitEnd(TaskNode<?> task, ThreadState joiner) {
        return task.isDone()
                || (task.seat == null
                        && task.context().scheduler().awaitBriefly(task::isDone, !task.hasStarted(), joiner::giveWay))
                || task.done().await(joiner, Nanos.FOREVER, "child", task.name(), task.parent() == null)
                        == Wait.End.READY;
    }
}
