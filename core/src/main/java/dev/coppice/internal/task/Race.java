package dev.coppice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.coppice.OverloadedException;
import dev.coppice.Task;
import dev.coppice.TaskCancelledException;
import dev.coppice.TaskSet;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** First success wins: {@code race}, and {@code hedge}, which is a race with a staggered start. */
public final class Race {

    private Race() {}

    /** Starts the next contender whenever {@code stagger} passes without a success, or one fails. */
    public static <T extends @Nullable Object> T run(
            TreeContext context, TaskFactory tasks, String name, Duration stagger,
            Iterator<? extends Callable<T>> contenders) {
        if (!contenders.hasNext()) {
            throw new IllegalArgumentException("The race '" + name + "' needs at least one contender.");
        }
        return ScopeNode.<T, RuntimeException>run(context, name, Nanos.FOREVER, scope -> {
            try (TaskGroup<T> group = new TaskGroup<>(tasks, scope, true)) {
                return firstSuccess(group, name, stagger, contenders);
            }
        });
    }

    private static <T extends @Nullable Object> T firstSuccess(
            TaskSet<T> group, String name, Duration stagger, Iterator<? extends Callable<T>> waiting) {
        RuntimeException first = null;
        while (waiting.hasNext() || group.size() > 0) {
            if (waiting.hasNext()) {
                group.spawn(name, waiting.next());
                if (waiting.hasNext() && !stagger.isPositive()) {
                    continue;
                }
            }
            Optional<Task<T>> ended = waiting.hasNext() ? group.next(stagger) : group.next();
            try {
                if (ended.isPresent()) {
                    return ended.get().join();
                }
            } catch (TaskCancelledException cancelled) {
                throw cancelled;
            } catch (RuntimeException failure) {
                if (first == null) {
                    first = failure;
                } else if (stagger.isPositive() && first instanceof OverloadedException held
                        && held.reason() == OverloadedException.Reason.SHED
                        && !(failure instanceof OverloadedException)) {
                    failure.addSuppressed(first); // A hedge that was held back says nothing of the call.
                    first = failure;
                } else if (!first.equals(failure)) {
                    first.addSuppressed(failure);
                }
            }
        }
        throw requireNonNull(first);
    }
}
