package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.channel.Channel;
import dev.coppice.channel.Sender;
import dev.coppice.internal.EngineBuilder;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FairnessTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.maxSpares(0); // Fairness must not depend on the watchdog.
    }

    @Test
    void outsideWorkRunsWhileTasksYieldForever() {
        assertOutsideWorkRuns(8, () -> {
            while (true) {
                Tasks.yieldNow();
            }
        });
    }

    @Test
    void outsideWorkRunsWhileAHundredPairsPlayPingPong() {
        assertOutsideWorkRuns(100, () -> runtime.runScope("pair", scope -> {
            Channel<Integer> ping = Channel.bounded(1);
            Channel<Integer> pong = Channel.bounded(1);
            scope.spawn("other", () -> relay(ping, pong.sender()));
            Sender<Integer> serve = ping.sender();
            serve.send(0);
            relay(pong, serve);
        }));
    }

    private static void relay(Channel<Integer> from, Sender<Integer> to) {
        while (true) {
            to.send(from.receive().orElseThrow());
        }
    }

    @Test
    void loopOverAnAlwaysReadyChannelYieldsAndCanTimeOut() {
        Action<Exception> loop = () -> {
            Channel<Integer> channel = Channel.bounded(1);
            Sender<Integer> sender = channel.sender();
            sender.send(0);
            relay(channel, sender);
        };
        assertOutsideWorkRuns(8, loop);
        assertThatThrownBy(runtime.root("loop").timeout(ofMillis(20)).spawn(loop)::join)
                .isInstanceOf(DeadlineExceededException.class);
        assertThat(runtime.snapshot().scheduler().forcedYields()).isPositive();
    }

    private void assertOutsideWorkRuns(int hogs, Action<Exception> hog) {
        AtomicInteger running = new AtomicInteger();
        List<Task<Void>> tasks = Stream.generate(() -> runtime.spawnRoot("hog", () -> {
            running.incrementAndGet();
            hog.run();
        })).limit(hogs).toList();
        eventually(() -> running.get() == hogs);
        for (int i = 0; i < 20; i++) {
            assertThat(runtime.spawnRoot("outside", () -> 1).join()).isOne();
        }
        tasks.forEach(Task::cancel);
    }

    @Test
    void childStartsElsewhereWhileItsParentComputes() {
        for (int i = 0; i < 50; i++) {
            AtomicBoolean ran = new AtomicBoolean();
            assertThat(runtime.spawnRoot("parent", () -> runtime.scope("s", scope -> {
                scope.spawn("child", () -> ran.set(true));
                return spinUntil(ran::get);
            })).join()).isTrue();
        }
    }

    @Test
    void librarysThreadKeepsRunningAfterTheRuntimeHasClosed() throws Exception {
        FutureTask<Boolean> work = new FutureTask<>(this::startAndHold);
        runtime.spawnRoot("t", () -> Thread.startVirtualThread(work)).join();
        started.await();
        runtime.close();
        release.complete(null);
        assertThat(work.get()).isTrue();
    }
}
