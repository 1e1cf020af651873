package dev.coppice.internal.report;

import static java.util.Objects.requireNonNull;

import dev.coppice.Task;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.spi.RuntimeListener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** A runtime's listeners. One that throws is logged, and harms neither the work nor the others. */
public final class RuntimeListeners {

    private final List<RuntimeListener> all = new CopyOnWriteArrayList<>();
    private final BackgroundActions background;

    public RuntimeListeners(BackgroundActions background) {
        this.background = background;
    }

    public void add(RuntimeListener listener) {
        all.add(requireNonNull(listener, "listener"));
    }

    /** Reads the clock only if somebody listens. */
    public void taskEnded(String name, Task.State outcome, LongSupplier age) {
        if (!all.isEmpty()) {
            Duration time = Duration.ofNanos(age.getAsLong());
            tell(listener -> listener.taskEnded(name, outcome, time));
        }
    }

    public void tell(Consumer<RuntimeListener> news) {
        for (RuntimeListener listener : all) {
            try {
                news.accept(listener);
            } catch (RuntimeException | Error failure) {
                background.warn("The listener " + listener.getClass().getName() + " failed.", failure);
            }
        }
    }
}
