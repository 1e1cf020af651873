package dev.coppice.test;

import dev.coppice.TaskRuntime;
import dev.coppice.internal.Engine;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** What the runs of one test share. It finds the runtime under test, whose settings a cancellation has to obey. */
final class Fixtures implements AutoCloseable {

    private static final boolean SPRING_TEST =
            isPresent("org.springframework.test.context.junit.jupiter.SpringExtension");

    final HangGuard hangs = new HangGuard();
    private final CallSites callSites;
    /** For a test that shows no runtime. Scopes of any other nest in its trees. Guarded by this. */
    private @Nullable TaskRuntime own;

    Fixtures(ExtensionContext context) {
        this.callSites = new CallSites(context.getRequiredTestClass());
    }

    static boolean isPresent(String className) {
        return ReflectionSupport.tryToLoadClass(className).toOptional().isPresent();
    }

    CallSites callSites() {
        return callSites;
    }

    Found runtimeOf(ExtensionContext test) {
        return CoppiceExtension.runtimeOf(test)
                .or(() -> SPRING_TEST ? SpringContexts.runtimeOf(test) : Optional.empty())
                .or(() -> inAField(test))
                .map(runtime -> new Found(Engine.of(runtime), true))
                .orElseGet(() -> new Found(Engine.of(own()), false));
    }

    private static Optional<TaskRuntime> inAField(ExtensionContext test) {
        return test.getRequiredTestInstances().getAllInstances().reversed().stream()
                .flatMap(instance -> ReflectionSupport
                        .streamFields(instance.getClass(), Fixtures::holdsARuntime, HierarchyTraversalMode.BOTTOM_UP)
                        .flatMap(field -> ReflectionSupport.tryToReadFieldValue(field, instance).toOptional().stream()))
                .map(TaskRuntime.class::cast).findFirst();
    }

    private static boolean holdsARuntime(Field field) {
        return TaskRuntime.class.isAssignableFrom(field.getType());
    }

    private synchronized TaskRuntime own() {
        if (own == null) {
            own = TaskRuntime.builder().build();
        }
        return own;
    }

    @Override
    public synchronized void close() {
        if (own != null) {
            own.shutdown(Duration.ofSeconds(1));
        }
    }

    /** The runtime in which to open an attempt's scope, and whether it is the application's. */
    record Found(Engine engine, boolean isUnderTest) {}
}
