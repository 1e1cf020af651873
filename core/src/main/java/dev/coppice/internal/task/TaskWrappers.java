package dev.coppice.internal.task;

import dev.coppice.internal.util.Bodies;
import dev.coppice.spi.TaskWrapper;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A runtime's {@link TaskWrapper}s as one, and its decorators as one around those. */
public final class TaskWrappers {

    private volatile @Nullable TaskWrapper all;

    private volatile @Nullable Function<Runnable, Runnable> decorator;

    public synchronized void addDecorator(Function<Runnable, Runnable> outer) {
        Function<Runnable, Runnable> inner = decorator;
        decorator = inner == null ? outer : inner.andThen(outer);
    }

    /** Call it on the spawner's thread, where a decorator reads its context. */
    <T extends @Nullable Object> Callable<T> decorate(Callable<T> body, TaskNode<T> task) {
        return decorator instanceof Function<Runnable, Runnable> around
                ? new Decorated<T>(() -> this.<T>call(task, body), around) : body;
    }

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

    /** A body inside its wrappers and decorators. As with an executor's future, those do not see what it throws. */
    static final class Decorated<T extends @Nullable Object> implements Callable<T> {
        private final FutureTask<T> body;
        private final Runnable decorated;

        Decorated(Callable<T> wrapped, Function<Runnable, Runnable> decorator) {
            this.body = new FutureTask<>(wrapped);
            this.decorated = decorator.apply(body);
        }

        @Override
        public T call() {
            decorated.run();
            return switch (body.state()) {
                case SUCCESS -> body.resultNow();
                case FAILED -> throw Bodies.<RuntimeException>rethrow(body.exceptionNow());
                default -> throw new IllegalStateException("A TaskDecorator returned without running its task.");
            };
        }
    }
}
