package dev.coppice;

import static dev.coppice.Support.stubbornly;
import static dev.coppice.Support.waitForever;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.test.CoppiceExtension;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What extends this runs once on each scheduler, with a new runtime for each test and a leak check after it. */
@ParameterizedClass(name = "on {0}")
@EnumSource(names = {"COPPICE", "JDK"})
public abstract class Contract {

    protected static final Duration HOUR = Duration.ofHours(1);

    @Parameter
    protected SchedulerType type;

    @RegisterExtension
    protected final CoppiceExtension coppice =
            new CoppiceExtension(builder -> configure((EngineBuilder) builder.scheduler(type).workers(2)));

    protected final IllegalStateException boom = new IllegalStateException("boom");
    protected final CountDownLatch started = new CountDownLatch(1);
    protected final CompletableFuture<Void> release = new CompletableFuture<>();
    protected TaskRuntime runtime;

    protected void configure(EngineBuilder builder) {}

    @BeforeEach
    protected void takeRuntime(TaskRuntime supplied) {
        runtime = supplied;
    }

    /** A body that says that it has started, and then blocks until it is interrupted. */
    protected Object startAndBlock() throws InterruptedException {
        started.countDown();
        return waitForever();
    }

    /** A body that says that it has started, and then ignores everything but {@link #release}. */
    protected boolean startAndHold() {
        started.countDown();
        return stubbornly(release);
    }
}
