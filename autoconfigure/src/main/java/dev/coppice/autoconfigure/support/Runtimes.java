package dev.coppice.autoconfigure.support;

import dev.coppice.TaskRuntime;
import dev.coppice.spi.Extensions;
import java.util.Objects;
import java.util.function.Consumer;
import org.springframework.beans.factory.ObjectProvider;

/** For an integration that is not conditional on there being one runtime. */
public final class Runtimes {

    private Runtimes() {}

    /** Passes over a mock, as a slice test may have. */
    public static void forEach(ObjectProvider<TaskRuntime> runtimes, Consumer<Extensions> action) {
        runtimes.stream().map(TaskRuntime::extensions).filter(Objects::nonNull).forEach(action);
    }

    /** Returns true if the runtime's scheduler is meant to carry the whole service. */
    public static boolean takesRequests(TaskRuntime runtime) {
        return runtime.extensions() instanceof Extensions extensions && extensions.scheduler().takesRequests();
    }
}
