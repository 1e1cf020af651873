package dev.coppice.internal.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * A task in a worker's queue that has no thread yet. If the run before it ends a task, that thread goes on with this
 * one, which saves making, registering and mounting another.
 *
 * <p>The task finds all that a new thread would have had: its name, its spawner's class loader and inheritable
 * thread-locals, no other thread-local, no handler and no interrupt. Only the {@link Thread} is shared, as in a pool.
 */
final class Unstarted implements Runnable {

    private final StealingScheduler scheduler;
    private final String name;
    private final Runnable body;
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final @Nullable Object inheritance = JdkInternals.inheritance();

    Unstarted(StealingScheduler scheduler, String name, Runnable body) {
        this.scheduler = scheduler;
        this.name = name;
        this.body = body;
    }

    /** No thread was at hand. Nobody could be told of a full heap, so the task then waits for another try. */
    @Override
    public void run() {
        try {
            Thread thread = scheduler.newThread(new Succession(this));
            if (Thread.currentThread() instanceof Worker worker) {
                worker.startAtOnce(thread);
            } else {
                thread.start();
            }
        } catch (OutOfMemoryError _) {
            scheduler.execute(this);
        }
    }

    private void takeOverThread() {
        Thread self = Thread.currentThread();
        JdkInternals.replaceThreadLocals(inheritance);
        self.setName(name);
        self.setContextClassLoader(loader);
        self.setUncaughtExceptionHandler(null);
        Thread.interrupted();
        body.run();
    }

    /** A thread's body. It keeps no task that has ended, whose result may be large. */
    private static final class Succession implements Runnable {
        private @Nullable Unstarted task;

        Succession(Unstarted first) {
            this.task = first;
        }

        @Override
        public void run() {
            while (task != null) {
                task.takeOverThread();
                task = JdkInternals.currentCarrier() instanceof Worker worker ? worker.takeUnstarted() : null;
            }
        }
    }
}
