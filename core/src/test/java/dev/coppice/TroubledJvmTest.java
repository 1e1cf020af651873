package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The runtime in a JVM that is in trouble for a while. */
class TroubledJvmTest {

    private static final String OPENS = "--add-opens=java.base/java.lang=ALL-UNNAMED";
    private static volatile Object[] ballast;
    private static volatile boolean released;

    @ParameterizedTest
    @ValueSource(strings = {OPENS, "-Dclosed"})
    void everyThreadAndEveryDeadlineOutlivesAFullHeap(String flag) throws IOException {
        // With the overhead limit, G1 can throw once more after the heap has been released, at the test's own code.
        assertThat(Support.inNewJvm(TroubledJvmTest.class, "heap", "-Xmx32m", "-XX:-UseGCOverheadLimit", flag))
                .contains("timed out: 20, dead: []");
    }

    @ParameterizedTest
    @ValueSource(strings = {OPENS, "-Dclosed"})
    void aRescueAsksTheClassLoaderForNothing(String flag) throws IOException {
        assertThat(Support.inNewJvm(TroubledJvmTest.class, "loader", flag)).contains("the watchdog loaded []");
    }

    @Test
    void aJvmWithoutCarriersIsNotSearchedForEver() throws IOException {
        assertThat(Support.inNewJvm(TroubledJvmTest.class, "carriers",
                "-XX:+UnlockExperimentalVMOptions", "-XX:-VMContinuations")).contains("workers: []");
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "heap" -> fillTheHeap();
            case "loader" -> watchTheLoader();
            default -> {
                try (TaskRuntime runtime = TaskRuntime.builder().build()) {
                    System.out.println("workers: " + runtime.spawnRoot("t", runtime::snapshot).join().scheduler()
                            .workers());
                }
            }
        }
    }

    private static TaskRuntime newRuntime() {
        return TaskRuntime.builder()
                .scheduler(System.getProperty("closed") == null ? SchedulerType.COPPICE : SchedulerType.JDK).build();
    }

    private static void awaitTheWatchdog() {
        eventually(() -> Thread.getAllStackTraces().keySet().stream().map(LockSupport::getBlocker)
                .anyMatch(blocker -> blocker != null && blocker.getClass().getSimpleName().equals("Watchdog")));
    }

    /** The deadlines pass while the heap is full. */
    private static void fillTheHeap() {
        TaskRuntime runtime = newRuntime();
        awaitTheWatchdog();
        Callable<Object> sleep = () -> {
            Tasks.sleep(ofHours(1));
            return null;
        };
        catchThrowable(runtime.root("first").timeout(ofMillis(1)).spawn(sleep)::join);
        List<Thread> threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("coppice-(timer|watchdog|worker.*)")).toList();
        List<Task<Object>> tasks = IntStream.range(0, 20)
                .mapToObj(i -> runtime.root("t").timeout(ofMillis(900 + 20 * i)).spawn(sleep)).toList();
        for (long start = System.nanoTime(); System.nanoTime() - start < 1_500_000_000; ) {
            for (int size = 1 << 16; size > 0; ) {
                try {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                } catch (OutOfMemoryError _) {
                    size /= 16;
                }
            }
        }
        ballast = null;
        long timedOut = tasks.stream().map(task -> catchThrowable(task::join))
                .filter(failure -> failure instanceof DeadlineExceededException).count();
        System.out.println("timed out: " + timedOut + ", dead: "
                + threads.stream().filter(thread -> !thread.isAlive()).toList());
    }

    /** Runs {@link Stall} with a loader of its own, as in a fat jar. */
    private static void watchTheLoader() throws Exception {
        List<String> loaded = new CopyOnWriteArrayList<>();
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                if (Thread.currentThread().getName().equals("coppice-watchdog") && Stream.of(new Throwable()
                        .getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("look"))) {
                    loaded.add(name);
                }
                return super.loadClass(name);
            }
        };
        ((Runnable) loader.loadClass(Stall.class.getName()).getConstructor().newInstance()).run();
        System.out.println("the watchdog loaded " + loaded);
    }

    /** Holds every worker and carrier, until spares have run what waits behind them and the stalls are reported. */
    public static class Stall implements Runnable {
        @Override
        public void run() {
            try (TaskRuntime runtime = newRuntime()) {
                int processors = Runtime.getRuntime().availableProcessors();
                CountDownLatch spinning = new CountDownLatch(2 * (processors + 2));
                Runnable spin = () -> {
                    spinning.countDown();
                    spinUntil(() -> released);
                };
                for (int i = 0; i < processors + 2; i++) {
                    runtime.spawnRoot("spin", spin::run);
                    Thread.startVirtualThread(spin);
                }
                eventually(() -> spinning.getCount() == 0 && !runtime.snapshot().stalls().isEmpty());
                released = true;
                eventually(() -> runtime.snapshot().scheduler().spares() == 0);
            }
        }
    }
}
