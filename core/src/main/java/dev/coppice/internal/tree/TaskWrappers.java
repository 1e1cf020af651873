package dev.coppice.internal.tree;

import dev.coppice.spi.TaskWrapper;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A runtime's {@link TaskWrapper}s, as one. */
public final class TaskWrappers {

    private volatile @Nullable TaskWrapper all;

    public synchronized void add(TaskWrapper inner) {
        TaskWrapper outer = all;
        all = outer == null ? inner : new TaskWrapper() {
            @Override
            public <T extends @Nullable Object> T call(String name, Callable<T> body) throws Exception {
                return outer.<T>call(name, () -> inner.<T>call(name, body));
            }
        };
    }

    <T extends @Nullable Object> T call(TaskNode<T> task, Callable<T> body) throws Exception {
        TaskWrapper wrapper = all;
        if (wrapper == null || task.isService()) {
            return body.call();
        }
        return wrapper.<T>call(task.name(), () -> {
            if (task.seat instanceof Launcher.Seat seat) {
                seat.tellOfWait(task);
            }
            return body.call();
        });
    }
}
