package dev.coppice.internal.report;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.spi.RuntimeListener;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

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

    public boolean isEmpty() {
        return all.isEmpty();
    }

    public void tell(Consumer<RuntimeListener> news) {
        for (RuntimeListener listener : all) {
            try {
                news.accept(listener);
            } catch (RuntimeException failure) {
                background.warn("The listener " + listener.getClass().getName() + " failed.", failure);
            }
        }
    }
}
