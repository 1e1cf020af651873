package dev.coppice;

import static dev.coppice.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.snapshot.SchedulerSnapshot;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What needs a JVM of its own: one without {@code --add-opens}, a small heap, or no socket used yet. */
class SmallJvmTest {

    @Test
    void withoutTheFlagCoppiceFailsWithTheRemedy() throws Exception {
        assertThat(run("auto")).contains("JDK: coppice.scheduler.type is auto")
                .contains("Start the JVM with --add-opens java.base/java.lang=ALL-UNNAMED");
    }

    @Test
    void theFlagAloneChangesNothing() throws Exception {
        assertThat(run("auto", "--add-opens=java.base/java.lang=ALL-UNNAMED"))
                .contains("JDK: coppice.scheduler.type is auto");
    }

    @Test
    void forEachOverFiveMillionItemsFitsASmallHeap() throws Exception {
        assertThat(run("batch", "-Xmx128m", "--add-opens=java.base/java.lang=ALL-UNNAMED")).contains("did 5000000");
    }

    @Test
    void socketsStillWorkAfterTheRuntimeThatFirstUsedThemHasClosed() throws Exception {
        assertThat(run("sockets", "--add-opens=java.base/java.lang=ALL-UNNAMED")).contains("accepted twice");
    }

    private static String run(String scenario, String... flags) throws IOException {
        return Support.inNewJvm(SmallJvmTest.class, scenario, flags);
    }

    public static void main(String[] args) throws Exception {
        SchedulerType type = args[0].equals("auto") ? SchedulerType.AUTO : SchedulerType.COPPICE;
        try (TaskRuntime runtime = TaskRuntime.builder().scheduler(type).limit("fifty", 50).build()) {
            switch (args[0]) {
                case "auto" -> {
                    SchedulerSnapshot scheduler = runtime.spawnRoot("t", runtime::snapshot).join().scheduler();
                    System.out.println(scheduler.type() + ": " + scheduler.reason());
                    TaskRuntime.builder().scheduler(SchedulerType.COPPICE).build();
                }
                case "batch" -> {
                    LongAdder done = new LongAdder();
                    Iterable<byte[]> items = Stream.generate(() -> new byte[100]).limit(5_000_000)::iterator;
                    runtime.spawnRoot("t", () -> runtime.forEach(runtime.limit("fifty"), items, _ -> done.add(1)))
                            .join();
                    System.out.println("did " + done);
                }
                default -> {
                    accept(runtime.newExecutor());
                    runtime.close();
                    accept(Executors.newVirtualThreadPerTaskExecutor());
                    System.out.println("accepted twice");
                }
            }
        }
    }

    private static void accept(ExecutorService executor) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<Thread> acceptor = new CompletableFuture<>();
            Future<Socket> accepted = executor.submit(() -> {
                acceptor.complete(Thread.currentThread());
                return server.accept();
            });
            eventually(() -> acceptor.get().getState() == Thread.State.WAITING);
            new Socket(server.getInetAddress(), server.getLocalPort()).close();
            accepted.get().close();
        }
    }
}
