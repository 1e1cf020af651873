package dev.coppice.autoconfigure;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.CheckedConsumer;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.SettingsBindHandler;
import dev.coppice.spi.Caller;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Assumptions;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** What the tests share. */
public final class Support {
    /** Whether {@code java.lang} is open, as it is in one of the suites' two runs. */
    public static final boolean OPENS = Object.class.getModule().isOpen("java.lang", Support.class.getModule());

    /** Asks for the coppice scheduler wherever it can run. */
    public static final String COPPICE_IF_OPEN = "coppice.scheduler.type=" + (OPENS ? "coppice" : "jdk");

    private Support() {}

    /** A context with every auto-configuration of Coppice, and Boot's for executors and lifecycle. */
    public static ApplicationContextRunner runner() {
        Class<?>[] ours = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith("dev.coppice"))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .toArray(Class<?>[]::new);
        return new ApplicationContextRunner().withPropertyValues(COPPICE_IF_OPEN)
                .withConfiguration(AutoConfigurations.of(ours))
                .withConfiguration(AutoConfigurations.of(TaskExecutionAutoConfiguration.class,
                        TaskSchedulingAutoConfiguration.class, LifecycleAutoConfiguration.class));
    }

    /** Returns the properties as Boot binds them in an application. */
    public static CoppiceProperties bind(Environment environment) {
        return bind(environment, CoppiceProperties.class);
    }

    public static <T> T bind(Environment environment, Class<T> type) {
        return Binder.get(environment).bindOrCreate("coppice", Bindable.of(type),
                new SettingsBindHandler(BindHandler.DEFAULT, environment));
    }

    /** Polls until {@code condition} holds. The limit only turns a hang into a failure. */
    public static void eventually(Callable<Boolean> condition) {
        Awaitility.await().pollInSameThread().pollDelay(Duration.ZERO).pollInterval(ofMillis(2))
                .dontCatchUncaughtExceptions().atMost(ofSeconds(30)).until(condition);
    }

    /** Blocks outside Coppice, where only an interrupt reaches. */
    public static <T> T waitForever() throws InterruptedException {
        return new SynchronousQueue<T>().take();
    }

    /** Finds an installed program, or skips the test. In CI, where nothing may be skipped, it fails the test. */
    public static Path program(String name, Stream<Path> otherFolders, String whyNeeded) {
        Stream<Path> path = Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(Path::of);
        return Stream.concat(otherFolders, path).map(folder -> folder.resolve(name)).filter(Files::isExecutable)
                .findFirst().orElseGet(() -> {
                    assertThat(System.getenv("FAIL_SKIPPED_TESTS")).as(whyNeeded).isNull();
                    return Assumptions.abort(whyNeeded);
                });
    }

    /** The caller's place in its tree. */
    public static String path() {
        return Caller.current() instanceof Caller caller ? caller.path() : "no tree";
    }

    public static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }

    /** Runs {@code body} in a task, hands it what cancels that task, and returns what it threw. */
    public static Throwable inATask(TaskRuntime runtime, CheckedConsumer<Runnable, Throwable> body) {
        CompletableFuture<Task<?>> self = new CompletableFuture<>();
        CompletableFuture<Throwable> thrown = new CompletableFuture<>();
        self.complete(runtime.spawnRoot("task", () ->
                thrown.complete(catchThrowable(() -> body.accept(() -> self.join().cancel())))));
        return thrown.join();
    }
}
