package dev.coppice.spi;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What goes around the body of every task but a supervised service, such as a span. */
public interface TaskWrapper {

    /** Calls {@code body} once. It runs on the task's thread, with the spawner's context restored. */
    <T extends @Nullable Object> T call(String name, Callable<T> body) throws Exception;
}
