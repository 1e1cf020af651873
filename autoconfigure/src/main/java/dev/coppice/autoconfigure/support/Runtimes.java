package dev.coppice.autoconfigure.support;

import dev.coppice.TaskRuntime;
import dev.coppice.spi.Extensions;
import java.util.function.Consumer;
import org.springframework.beans.factory.ObjectProvider;

/** For an integration that is not conditional on there being one runtime. */
public final class Runtimes {

    private Runtimes() {}

    public static void forEach(ObjectProvider<TaskRuntime> runtimes, Consumer<Extensions> action) {
        runtimes.forEach(runtime -> {
            Extensions extensions;
            try {
                extensions = Extensions.of(runtime);
            } catch (IllegalArgumentException aMockInASliceTest) {
                return;
            }
            action.accept(extensions);
        });
    }
}
