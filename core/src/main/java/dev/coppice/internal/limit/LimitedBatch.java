package dev.coppice.internal.limit;

import dev.coppice.Action;
import dev.coppice.Batch;
import dev.coppice.CheckedConsumer;
import dev.coppice.CheckedFunction;
import dev.coppice.OverloadedException;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.task.TaskFactory;
import dev.coppice.internal.task.TaskSpec;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.Bodies;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.Permit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Batch}.
 *
 * @param cap the batch's own bound on concurrency, or zero
 */
public record LimitedBatch(TreeContext context, TaskFactory tasks, FairLimit limit, int cap, boolean patient)
        implements Batch {

    @Override
    public Batch maxConcurrency(int items) {
        if (items < 1 || items > PermitGate.MAX_PERMITS) {
            throw new IllegalArgumentException(
                    "maxConcurrency must be between 1 and " + PermitGate.MAX_PERMITS + ", not " + items + ".");
        }
        return new LimitedBatch(context, tasks, limit, items, patient);
    }

    @Override
    public Batch waitForPermits() {
        return new LimitedBatch(context, tasks, limit, cap, true);
    }

    @Override
    @SuppressWarnings("NullAway") // When the batch returns, each slot has its result.
    public <A extends @Nullable Object, T extends @Nullable Object> List<T> map(
            Iterable<A> items, CheckedFunction<? super A, ? extends T, ? extends Exception> function) {
        List<@Nullable T> results = new ArrayList<>();
        List<@Nullable T> shared = Collections.synchronizedList(results);
        feed(items, null, item -> {
            int index = results.size(); // Only this thread adds.
            shared.add(null);
            return () -> shared.set(index, function.apply(item));
        });
        return Collections.unmodifiableList(results);
    }

    @Override
    public <A extends @Nullable Object> void forEach(
            Iterable<A> items, CheckedConsumer<? super A, ? extends Exception> action) {
        feed(items, null, item -> () -> action.accept(item));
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
        feed(items, report, item -> () -> action.accept(item));
    }

    private <A extends @Nullable Object> void feed(
            Iterable<A> items, @Nullable BiConsumer<A, Exception> onError, Function<A, Action<Exception>> workFor) {
        // An item gives its permit back between attempts. The window then keeps the number of tasks bounded.
        boolean decorated = limit.isDecorated();
        int width = cap > 0 ? cap : decorated ? Math.max(1, limit.permits()) : 0;
        FairLimit window = width == 0 ? null
                : new FairLimit(
                        context, limit.name(), new LimitSettings(width, false, 0, 0, true, true), Outcomes.PLAIN);
        ScopeNode.<Boolean, RuntimeException>run(context, limit.name() + " batch", Nanos.FOREVER, scope -> {
            for (A item : items) {
                try {
                    if (window != null && cap == 0 && limit.varies()) {
                        // One more, or the limit would never see a waiter, and never look for more capacity.
                        window.resize(Math.min(limit.permits() + 1, PermitGate.MAX_PERMITS));
                    }
                    Action<Exception> work = workFor.apply(item);
                    TaskSpec spec = tasks.task(scope, limit.name());
                    GatePermit permit = admit(spec, window);
                    spec.spawn(() -> attempt(item, work, permit, decorated, onError));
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

    /** Waits for one item's turn, and lets its task give back what it was given. */
    private GatePermit admit(TaskSpec spec, @Nullable FairLimit window) {
        ThreadState thread = ThreadState.current();
        GatePermit place = window == null ? null : window.acquirePlace(thread);
        GatePermit permit;
        try {
            permit = limit.acquire(thread, patient);
        } catch (RuntimeException refusedOrCancelled) {
            if (place != null) {
                place.release(Permit.Outcome.IGNORED);
            }
            throw refusedOrCancelled;
        }
        spec.leasing(permit, outcome -> {
            permit.release(outcome);
            if (place != null) {
                place.release(outcome);
            }
        });
        return permit;
    }

    private <A extends @Nullable Object> void attempt(
            A item, Action<Exception> work, GatePermit permit, boolean decorated,
            @Nullable BiConsumer<A, Exception> onError) throws Exception {
        try {
            if (decorated) {
                limit.<@Nullable Void, Exception>callDecorated(Bodies.of(work), patient, permit);
            } else {
                work.run();
            }
        } catch (Exception failure) {
            permit.settle(limit.outcomes().ofFailure(failure));
            if (onError == null || ThreadState.current().isCancelled()) {
                throw failure;
            }
            onError.accept(item, failure);
        }
    }
}
