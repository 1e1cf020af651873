package dev.coppice;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;

/** Ways to wait, and to refuse to stop, that the tests share. */
public final class Support {

    private Support() {}

    /** Polls until {@code condition} holds. The limit only turns a hang into a failure. */
    public static void eventually(Callable<Boolean> condition) {
        Awaitility.await().pollInSameThread().pollDelay(Duration.ZERO).pollInterval(ofMillis(1))
                .dontCatchUncaughtExceptions().atMost(ofSeconds(30)).until(condition);
    }

    public static void eventuallyCollected(WeakReference<?> reference) {
        eventually(() -> {
            System.gc();
            return reference.get() == null;
        });
    }

    /** Blocks outside Coppice, where only an interrupt reaches. */
    public static <T> T waitForever() throws InterruptedException {
        return new SynchronousQueue<T>().take();
    }

    /** Waits for {@code release}, whatever happens meanwhile. */
    public static boolean stubbornly(CompletableFuture<?> release) {
        release.join();
        return true;
    }

    /** Holds the worker, without any wait or checkpoint. */
    public static boolean spinUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            Thread.onSpinWait();
        }
        return true;
    }

    public static <T> T fail(RuntimeException failure) {
        throw failure;
    }

    /** Runs a class's {@code main}, and returns what it printed. */
    public static String inNewJvm(Class<?> main, String argument, String... flags) throws IOException {
        List<String> command = new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow()));
        command.addAll(List.of(flags));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName(), argument));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        process.onExit().orTimeout(110, TimeUnit.SECONDS).exceptionally(_ -> process.destroyForcibly());
        return process.inputReader().readAllAsString();
    }
}
