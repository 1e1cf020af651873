package dev.coppice.autoconfigure.async;

import dev.coppice.TaskRuntime;
import dev.coppice.spi.Extensions;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/** Starts a numbered virtual thread for each task, as Boot's executors do, but on a runtime's scheduler. */
public final class WorkerThreads implements Executor {

    private final ThreadFactory threads;
    private final String prefix;
    private final AtomicLong started = new AtomicLong();

    public WorkerThreads(TaskRuntime runtime, String prefix) {
        this.threads = Extensions.of(runtime).scheduler()::newThread;
        this.prefix = prefix;
    }

    @Override
    public void execute(Runnable task) {
        Thread thread = threads.newThread(task);
        thread.setName(prefix + started.getAndIncrement());
        thread.start();
    }
}
