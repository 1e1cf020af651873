package dev.coppice.autoconfigure.web.async;

import java.lang.ref.WeakReference;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.util.ReflectionUtils;

/** Looks for an object among those that a task was given. That shows which job feeds a stream. */
final class Captures {

    private static final int DEPTH = 3;

    private Captures() {}

    /**
     * Returns a test of whether {@code wanted} is a few fields away from a task. The JDK's collections are closed. The
     * test does not keep it from being collected.
     */
    static Predicate<Object> of(Object wanted) {
        WeakReference<Object> reference = new WeakReference<>(wanted);
        return task -> reference.get() instanceof Object alive && include(task, alive, DEPTH);
    }

    private static boolean include(Object task, Object wanted, int depth) {
        return depth > 0 && contentsOf(task, depth == DEPTH)
                .anyMatch(held -> held == wanted || include(held, wanted, depth - 1));
    }

    /** A mutable field of what a task holds may be a controller's, which all of its tasks can reach. */
    private static Stream<Object> contentsOf(Object task, boolean mutableToo) {
        return task instanceof Object[] arguments ? Stream.of(arguments).filter(Objects::nonNull)
                : Stream.of(task.getClass().getDeclaredFields())
                        .filter(field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible())
                        .filter(field -> mutableToo || Modifier.isFinal(field.getModifiers()))
                        .flatMap(field -> Stream.ofNullable(ReflectionUtils.getField(field, task)));
    }
}
