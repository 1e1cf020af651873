package dev.coppice.test;

import static java.time.Duration.ofNanos;

import dev.coppice.TaskRuntime;
import dev.coppice.TaskRuntimeBuilder;
import dev.coppice.internal.Engine;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.StallSnapshot;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each test a new {@link TaskRuntime}, and fails the test if it leaves a task, a permit or a timer behind. Tests
 * and their {@code @BeforeEach} methods take the runtime as a parameter; a test that takes a {@link ManualClock} runs
 * on that clock.
 *
 * {@snippet :
 * @RegisterExtension
 * static final CoppiceExtension COPPICE = new CoppiceExtension(runtime -> runtime.limit("inventory", 2));
 * }
 *
 * <p>With the default settings, {@code @ExtendWith(CoppiceExtension.class)} will do.
 */
public final class CoppiceExtension implements ParameterResolver, AfterEachCallback {

    private static final ExtensionContext.Namespace NAMESPACE =
            ExtensionContext.Namespace.create(CoppiceExtension.class);
    private static final Duration SHUTDOWN_BUDGET = Duration.ofSeconds(1);

    private final Consumer<TaskRuntimeBuilder> settings;
    private final boolean failOnStall;
    private final boolean manualClock;

    /** Uses the default settings. */
    public CoppiceExtension() {
        this(_ -> {});
    }

    /** Applies {@code settings} to the builder of each test's runtime. */
    public CoppiceExtension(Consumer<TaskRuntimeBuilder> settings) {
        this(settings, false, false);
    }

    private CoppiceExtension(Consumer<TaskRuntimeBuilder> settings, boolean failOnStall, boolean manualClock) {
        this.settings = settings;
        this.failOnStall = failOnStall;
        this.manualClock = manualClock;
    }

    /** Returns an extension that also fails a test in which a task holds a worker past the stall threshold. */
    public CoppiceExtension failOnStall() {
        return new CoppiceExtension(settings, true, manualClock);
    }

    /** Returns an extension that runs every test on a manual clock, whether or not the test method takes one. */
    public CoppiceExtension withManualClock() {
        return new CoppiceExtension(settings, failOnStall, true);
    }

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return context.getTestMethod().isPresent() && (type == TaskRuntime.class || type == ManualClock.class);
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        ExtensionContext.Store store = context.getStore(NAMESPACE);
        Fixture fixture = store.get(Fixture.class, Fixture.class);
        if (fixture == null) {
            fixture = newFixture(context.getRequiredTestMethod());
            store.put(Fixture.class, fixture);
        }
        if (parameter.getParameter().getType() == TaskRuntime.class) {
            return fixture.runtime;
        }
        if (fixture.clock == null) {
            throw new ParameterResolutionException(
                    "This test runs in real time. Add a ManualClock parameter to it, or use withManualClock().");
        }
        return fixture.clock;
    }

    /** Returns the runtime that {@code test} has been given, if any. */
    static Optional<TaskRuntime> runtimeOf(ExtensionContext test) {
        return Optional.ofNullable(test.getStore(NAMESPACE).get(Fixture.class, Fixture.class)).map(Fixture::runtime);
    }

    private Fixture newFixture(Method test) {
        TaskRuntimeBuilder builder = TaskRuntime.builder();
        settings.accept(builder);
        if (manualClock || List.of(test.getParameterTypes()).contains(ManualClock.class)) {
            ManualClock clock = new ManualClock();
            return new Fixture(clock.build(builder), clock);
        }
        return new Fixture(builder.build(), null);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Fixture fixture = context.getStore(NAMESPACE).remove(Fixture.class, Fixture.class);
        if (fixture == null) {
            return;
        }
        Engine engine = Engine.of(fixture.runtime);
        List<String> faults = new ArrayList<>();
        try {
            faults.addAll(Leaks.of(engine));
        } finally {
            long budget = SHUTDOWN_BUDGET.toNanos();
            engine.extensions().shutdown().begin(ofNanos(budget), ofNanos(budget), Duration.ZERO);
            engine.extensions().shutdown().finish();
        }
        for (StallSnapshot stall : engine.snapshot().stalls()) {
            if (failOnStall && stall.task() != null) {
                faults.add(stall.task() + " stalled " + stall.worker() + Log.format(stall.stack()));
            }
        }
        if (!faults.isEmpty()) {
            throw new AssertionError("The test left its runtime untidy:\n - " + String.join("\n - ", faults));
        }
    }

    private record Fixture(TaskRuntime runtime, @Nullable ManualClock clock) {}
}
