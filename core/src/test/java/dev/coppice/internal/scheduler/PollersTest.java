package dev.coppice.internal.scheduler;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Action;
import dev.coppice.SchedulerType;
import dev.coppice.Support;
import dev.coppice.TaskRuntime;
import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.util.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pollers start once in a JVM, so each case has its own. A case whose sockets are stuck never ends. */
class PollersTest {

    @ParameterizedTest
    @ValueSource(strings = {"hosted", "auto", "oneWorker", "alreadyStarted", "beyondSpares", "stalled"})
    void socketsWork(String scenario) throws IOException {
        assertThat(Support.inNewJvm(PollersTest.class, scenario, "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.pollerMode=2")).endsWith("passed");
    }

    public static void main(String[] args) throws Exception {
        Log.use((_, _, _) -> {}); // A stall is logged on another thread, perhaps after the last word.
        switch (args[0]) {
            case "hosted" -> passFromRuntimeToRuntime();
            case "auto" -> stayOffTheWorkersOf(explicit().scheduler(SchedulerType.AUTO), false);
            case "oneWorker" -> stayOffTheWorkersOf(explicit().workers(1), false);
            case "alreadyStarted" -> {
                accept(JdkCarriers::newThread);
                stayOffTheWorkersOf(explicit(), true);
            }
            case "beyondSpares" -> whileHeld(threadsOf(explicit().build()), 2, () -> accept(JdkCarriers::newThread));
            default -> {
                Engine host = explicit().maxSpares(3).stallThreshold(ofMillis(10)).build();
                whileHeld(threadsOf(host), 4, () -> accept(threadsOf(host)));
            }
        }
        System.out.print("passed");
    }

    private static EngineBuilder explicit() {
        return new EngineBuilder().scheduler(SchedulerType.COPPICE).workers(2).maxSpares(0);
    }

    private static ThreadFactory threadsOf(Engine runtime) {
        return runtime.extensions().scheduler()::newThread;
    }

    private static void passFromRuntimeToRuntime() throws Exception {
        TaskRuntime.builder().scheduler(SchedulerType.JDK).build().close();
        Engine first = explicit().build();
        Engine second = explicit().build();
        assertThat(second.context().scheduler().takesRequests()).isTrue();
        whileHeld(JdkCarriers::newThread, 1, () -> {
            whileHeld(threadsOf(second), 2, () -> accept(threadsOf(first)));
        });
        accept(JdkCarriers::newThread, first::close);
        whileHeld(JdkCarriers::newThread, 1, () -> accept(threadsOf(second)));
        accept(threadsOf(second), second::close);
        accept(JdkCarriers::newThread);
        Engine third = explicit().build();
        whileHeld(JdkCarriers::newThread, 1, () -> accept(threadsOf(third)));
    }

    private static void stayOffTheWorkersOf(EngineBuilder builder, boolean takesRequests) throws Exception {
        Engine runtime = builder.build();
        assertThat(runtime.context().scheduler().takesRequests()).isEqualTo(takesRequests);
        accept(threadsOf(runtime));
        runtime.close();
        accept(JdkCarriers::newThread);
    }

    private static void whileHeld(ThreadFactory threads, int carriers, Action<Exception> test) throws Exception {
        CountDownLatch holding = new CountDownLatch(carriers);
        AtomicBoolean over = new AtomicBoolean();
        for (int i = 0; i < carriers; i++) {
            threads.newThread(() -> {
                holding.countDown();
                spinUntil(over::get);
            }).start();
        }
        holding.await();
        test.run();
        over.set(true);
    }

    private static void accept(ThreadFactory threads) throws Exception {
        accept(threads, () -> {});
    }

    private static void accept(ThreadFactory threads, Runnable whileItWaits) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            FutureTask<Socket> accepted = new FutureTask<>(server::accept);
            Thread acceptor = threads.newThread(accepted);
            acceptor.start();
            eventually(() -> acceptor.getState() == Thread.State.WAITING);
            whileItWaits.run();
            new Socket(server.getInetAddress(), server.getLocalPort()).close();
            accepted.get().close();
        }
    }
}
