package dev.coppice.autoconfigure.web.async;

import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.util.ReflectionUtils;

/** Looks for an object among those that a task was given. That shows which job feeds a stream. */
final class Captures {

    private static final int DEPTH = 3;

    private Captures() {}

    /** Returns true if {@code wanted} is a few fields away from {@code task}. The JDK's collections are closed. */
    static boolean include(Object task, Object wanted) {
        return include(task, wanted, DEPTH);
    }

    private static boolean include(Object task, Object wanted, int depth) {
        return depth > 0 && contentsOf(task).anyMatch(held -> held == wanted || include(held, wanted, depth - 1));
    }

    private static Stream<Object> contentsOf(Object task) {
        return task instanceof Object[] arguments ? Stream.of(arguments).filter(Objects::nonNull)
                : Stream.of(task.getClass().getDeclaredFields())
                        .filter(field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible())
                        .flatMap(field -> Stream.ofNullable(ReflectionUtils.getField(field, task)));
    }
}
