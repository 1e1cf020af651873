package dev.coppice.internal.limit;

import dev.coppice.Batch;
import dev.coppice.Body;
import dev.coppice.CheckedConsumer;
import dev.coppice.CheckedFunction;
import dev.coppice.OverloadedException;
import dev.coppice.Task;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.TaskSpec;
import dev.coppice.internal.util.Nanos;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Batch}.
 *
 * @param cap the batch's own bound on concurrency, or zero
 */
public record LimitedBatch(Forest forest, FairLimit limit, int cap, boolean patient) implements Batch {

    @Override
    public Batch maxConcurrency(int items) {
        if (items < 1 || items > FairLimit.MAX_PERMITS) {
            throw new IllegalArgumentException(
                    "maxConcurrency must be between 1 and " + FairLimit.MAX_PERMITS + ", not " + items + ".");
        }
        return new LimitedBatch(forest, limit, items, patient);
    }

    @Override
    public Batch waitForPermits() {
        return new LimitedBatch(forest, limit, cap, true);
    }

    @Override
    public <A extends @Nullable Object, T extends @Nullable Object> List<T> map(
            Iterable<A> items, CheckedFunction<? super A, ? extends T, ? extends Exception> function) {
        List<Task<T>> tasks = new ArrayList<>();
        this.<A, T>feed(items, function::apply, null, tasks::add);
        List<T> results = new ArrayList<>(tasks.size());
        tasks.forEach(task -> results.add(task.join()));
        return Collections.unmodifiableList(results);
    }

    @Override
    public <A extends @Nullable Object> void forEach(
            Iterable<A> items, CheckedConsumer<? super A, ? extends Exception> action) {
        this.<A, Boolean>feed(items, asFunction(action), null, _ -> {});
    }

    @Override
    public <A extends @Nullable Object> void forEach(
            Iterable<A> items,
            CheckedConsumer<? super A, ? extends Exception> action,
            BiConsumer<? super A, ? super Exception> onError) {
        Object oneAtATime = new Object();
        BiConsumer<A, Exception> report = (item, failure) -> {
            synchronized (oneAtATime) {
                onError.accept(item, failure);
            }
        };
        this.<A, Boolean>feed(items, asFunction(action), report, _ -> {});
    }

    private static <A extends @Nullable Object> CheckedFunction<A, Boolean, Exception> asFunction(
            CheckedConsumer<? super A, ? extends Exception> action) {
        return item -> {
            action.accept(item);
            return true;
        };
    }

    private <A extends @Nullable Object, T extends @Nullable Object> void feed(
            Iterable<A> items,
            CheckedFunction<A, T, Exception> work,
            @Nullable BiConsumer<A, Exception> onError,
            Consumer<Task<T>> spawned) {
        // A guard wraps outside the permit, so there each task takes its own, and the window stands in for the limit.
        boolean guarded = limit.isGuarded();
        int width = cap > 0 ? cap : guarded ? limit.permits() : 0;
        FairLimit window = width == 0 ? null : new FairLimit(forest, limit.name(), width, 0, 0);
        ScopeNode.<Boolean, RuntimeException>run(forest, limit.name() + " batch", Nanos.FOREVER, scope -> {
            for (A item : items) {
                Body<T, Exception> call = () -> work.apply(item);
                Body<T, Exception> body = guarded ? () -> limit.call(call, patient) : call;
                try {
                    spawned.accept(admit(scope, window, guarded).<T>spawn(() -> attempt(item, body, onError)));
                } catch (OverloadedException refusal) {
                    if (onError == null) {
                        throw refusal;
                    }
                    onError.accept(item, refusal);
                }
            }
            return true;
        });
    }

    /** Waits for one item's turn, and describes a task that will give back what it was given. */
    private TaskSpec admit(ScopeNode scope, @Nullable FairLimit window, boolean guarded) {
        ThreadState thread = ThreadState.current();
        TaskSpec spec = scope.task(limit.name());
        if (window == null) {
            limit.acquire(thread, patient);
            return spec.leasing(limit, limit::release);
        }
        window.acquire(thread, true);
        if (guarded) {
            return spec.leasing(null, window::release);
        }
        try {
            limit.acquire(thread, patient);
        } catch (RuntimeException refusedOrCancelled) {
            window.release();
            throw refusedOrCancelled;
        }
        return spec.leasing(limit, () -> {
            limit.release();
            window.release();
        });
    }

    @SuppressWarnings("NullAway") // With onError, nobody reads the result.
    private static <A extends @Nullable Object, T extends @Nullable Object> T attempt(
            A item, Body<T, Exception> body, @Nullable BiConsumer<A, Exception> onError) throws Exception {
        try {
            return body.call();
        } catch (Exception failure) {
            if (onError == null || ThreadState.current().isCancelled()) {
                throw failure;
            }
            onError.accept(item, failure);
            return null;
        }
    }
}
