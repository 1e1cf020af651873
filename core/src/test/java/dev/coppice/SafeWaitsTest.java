package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.spi.Caller;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.InterruptRule;
import dev.coppice.test.ManualClock;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a cancellation interrupts, on virtual threads and on platform threads. */
class SafeWaitsTest extends Contract {

    private <T> Task<T> spawn(boolean virtual, Callable<T> body) {
        return virtual ? runtime.root("t").spawn(body) : runtime.root("t").spawnBlocking(body);
    }

    /** Cancels a task that is in {@code wait}, and returns whether its flag was set once {@code end} had ended that. */
    private boolean isFlaggedIn(boolean virtual, ManualClock clock, Action<Exception> wait, Action<Exception> end)
            throws Exception {
        CompletableFuture<Boolean> flagged = new CompletableFuture<>();
        Task<Object> task = spawn(virtual, () -> {
            flagged.complete(catchThrowable(wait::run) != null || Thread.currentThread().isInterrupted());
            return waitForever();
        });
        clock.awaitIdle();
        task.cancel();
        clock.awaitIdle();
        end.run();
        task.joinOr(null);
        return flagged.join();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSafeWaitIsInterrupted(boolean virtual, ManualClock clock) throws Exception {
        ReentrantLock held = new ReentrantLock();
        held.lock();
        try (ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
                SocketChannel channel = SocketChannel.open(server.getLocalSocketAddress())) {
            for (Callable<Object> wait : List.<Callable<Object>>of(
                    () -> catchThrowable(() -> Thread.sleep(HOUR)),
                    () -> held.tryLock(1, TimeUnit.HOURS),
                    () -> new Semaphore(0).tryAcquire(1, TimeUnit.HOURS),
                    () -> new CountDownLatch(1).await(1, TimeUnit.HOURS),
                    release::get,
                    new LinkedBlockingQueue<>()::take,
                    () -> channel.read(ByteBuffer.allocate(1)))) {
                Task<Object> task = spawn(virtual, wait);
                clock.awaitIdle();
                task.cancel();
                assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaitThatNoInterruptEndsGetsNoneAndTheNextSafeOneDoes(boolean virtual, ManualClock clock) throws Exception {
        ReentrantLock held = new ReentrantLock();
        held.lock();
        assertThat(isFlaggedIn(virtual, clock, held::lock, held::unlock)).isFalse();
        assertThat(isFlaggedIn(virtual, clock, release::join, () -> release.complete(null))).isFalse();
    }

    @Test
    void aClassicSocketIsInterruptedOnlyInAReadAndOnlyOnAVirtualThread(ManualClock clock) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
                Socket socket = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket peer = server.accept()) {
            int bytes = 32 << 20;
            assertThat(isFlaggedIn(true, clock, () -> socket.getOutputStream().write(new byte[bytes]),
                    () -> peer.getInputStream().skipNBytes(bytes))).isFalse();
            assertThat(isFlaggedIn(false, clock, socket.getInputStream()::read, () -> peer.getOutputStream().write(1)))
                    .isFalse();
            Task<Integer> reader = spawn(true, socket.getInputStream()::read);
            clock.awaitIdle();
            reader.cancel();
            assertThatThrownBy(reader::join).isInstanceOf(TaskAbortedException.class);
        }
    }

    @Test
    void aLibrarysOwnWaitIsLeftUnlessARuleKnowsIt(ManualClock clock) throws Exception {
        Task<Void> task = runtime.spawnRoot("t", () -> {
            assertThat(release).succeedsWithin(HOUR); // AssertJ waits in the future's get.
        });
        clock.awaitIdle();
        task.cancel();
        clock.awaitIdle();
        assertThat(task.isDone()).isFalse();
        Extensions.of(runtime).addInterruptRule(stack -> stack.getFirst().getClassName().startsWith("org.assertj.")
                ? InterruptRule.Verdict.INTERRUPT : InterruptRule.Verdict.ABSTAIN);
        eventually(task::isDone);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void codeThatRunsPastItsCancellationCanStillWriteToASharedChannel(boolean virtual, @TempDir Path folder)
            throws Exception {
        try (FileChannel shared = FileChannel.open(
                folder.resolve("log"), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            CompletableFuture<Caller> self = new CompletableFuture<>();
            Task<Object> task = spawn(virtual, () -> {
                self.complete(Caller.current());
                spinUntil(() -> self.join().cancellation() != null);
                for (int line = 0; line < 20_000; line++) {
                    shared.write(ByteBuffer.allocate(1));
                }
                return waitForever();
            });
            self.join();
            task.cancel();
            task.joinOr(null);
            assertThat(shared.size()).isEqualTo(20_000);
        }
    }

    @Test
    void afterTheOverrunTheInterruptGoesAnywhere(ManualClock clock) {
        CompletableFuture<Boolean> flagged = new CompletableFuture<>();
        Task<Boolean> task = spawn(true, () -> {
            while (!Thread.currentThread().isInterrupted()) {
                LockSupport.park(); // Not among the safe waits.
            }
            return flagged.complete(true);
        });
        clock.awaitIdle();
        task.cancel();
        clock.advance(ofSeconds(29));
        assertThat(flagged).isNotDone();
        clock.advance(ofSeconds(1));
        assertThat(flagged.join()).isTrue();
    }

    @Test
    void codeThatAsksForAnInterruptByNameGetsOneAnywhere() throws Exception {
        ExecutorService executor = runtime.newBlockingExecutor();
        Semaphore spinning = new Semaphore(0);
        Callable<Boolean> spin = () -> {
            spinning.release();
            spinUntil(Thread.currentThread()::isInterrupted);
            spinning.release();
            return true;
        };
        Future<Boolean> job = executor.submit(spin);
        spinning.acquire();
        job.cancel(true);
        assertThat(spinning.tryAcquire(20, TimeUnit.SECONDS)).as("before the overrun").isTrue();
        executor.submit(spin);
        spinning.acquire();
        executor.shutdownNow();
        assertThat(executor.awaitTermination(20, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void aSleepDuringTheGraceIsInterruptedAgain() {
        try (TaskRuntime patient =
                TaskRuntime.builder().scheduler(type).grace(HOUR).interruptAgainAfter(HOUR).build()) {
            assertThatThrownBy(() -> patient.runScope("retry", ofMillis(100), _ -> {
                catchThrowable(Support::waitForever);
                Thread.sleep(HOUR);
            })).isInstanceOf(DeadlineExceededException.class);
        }
    }
}
