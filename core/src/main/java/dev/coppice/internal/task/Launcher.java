package dev.coppice.internal.task;

import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Work;
import dev.coppice.spi.Permit;

/** Gets a task onto a thread, which calls its {@link TaskNode#run}. */
@FunctionalInterface
public interface Launcher {

    /** Starts or queues {@code task}. If this throws, it has done neither. */
    void launch(TaskNode<?> task, ThreadState spawner);

    /** A task's place in a pool. */
    interface Seat extends Activity {

        /** What the task holds while it runs. */
        Object pool();

        /** Whether the task has to wait until a thread that is in use becomes free. */
        boolean isQueued();

        /** Tells {@code task}, which the calling thread runs, for how long it was queued. */
        void tellOfWait(Work task);

        /** The task has ended, perhaps without starting. This may take a lock. */
        void leave(Permit.Outcome outcome);
    }
}
