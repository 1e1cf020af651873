package dev.coppice;

import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.snapshot.RootCounts;
import dev.coppice.spi.Extensions;
import dev.coppice.test.ManualClock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RootScopeTest extends Contract {

    private RootCounts counts() {
        return runtime.snapshot().roots().get("message");
    }

    private RootScope message() {
        return runtime.rootScope("message", "orders");
    }

    @Test
    void anotherThreadCancelsItAndItsOwnGoesOnWithAClearFlag() {
        RootScope root = message();
        Task<Boolean> canceller = runtime.spawnRoot("canceller", () -> {
            started.await();
            return root.cancel();
        });
        assertThatThrownBy(() -> root.run(scope -> {
            scope.spawn("child", this::startAndBlock);
            waitForever();
        })).isInstanceOf(TaskAbortedException.class).hasMessageContaining("orders");
        assertThat(Thread.interrupted()).isFalse();
        assertThat(canceller.join()).isTrue();
        assertThat(root.cancel()).isFalse();
    }

    @Test
    void cancelledBeforehandItDoesNotRunAndItRunsOnlyOnce() {
        RootScope root = message();
        assertThat(List.of(root.cancel(), root.cancel())).containsExactly(true, false);
        assertThatThrownBy(() -> root.run(_ -> started.countDown())).isInstanceOf(TaskAbortedException.class);
        assertThatThrownBy(() -> root.run(_ -> started.countDown())).hasMessageContaining("has been run");
        assertThat(started.getCount()).isOne();
    }

    @Test
    void aCancelThatRacesTheStartIsNeverLost() {
        Set<Boolean> began = new HashSet<>();
        for (int round = 0; round < 2000 || began.size() < 2; round++) {
            RootScope root = message();
            AtomicBoolean ran = new AtomicBoolean();
            Task<Boolean> canceller = runtime.spawnRoot("canceller", root::cancel);
            LockSupport.parkNanos(round % 2 * 1000L);
            assertThatThrownBy(() -> root.run(_ -> {
                ran.set(true);
                waitForever();
            })).isInstanceOf(TaskAbortedException.class);
            assertThat(canceller.join()).isTrue();
            began.add(ran.get());
        }
    }

    @Test
    void itIsCountedAndTimedByKindAndIsNoTask(ManualClock clock) {
        RootScope cancelled = message();
        List<RootScope> roots = List.of(message(), message().timeout(ofSeconds(1)), cancelled);
        roots.forEach(root -> runtime.spawnRoot("consumer",
                () -> catchThrowable(() -> root.run(_ -> Tasks.sleep(ofSeconds(4))))));
        clock.awaitIdle();
        assertThat(List.of(counts().live(), runtime.snapshot().tasks().live())).containsExactly(3L, 3L);
        clock.advance(ofSeconds(2));
        cancelled.cancel();
        clock.advance(ofSeconds(2));
        assertThatThrownBy(() -> message().run(_ -> Support.fail(boom))).isSameAs(boom);
        assertThat(counts()).isEqualTo(new RootCounts(0, 1, 1, 1, 1, ofSeconds(7)));
    }

    @Test
    void kindsAreBounded() {
        IntStream.range(0, 60).forEach(kind -> runtime.rootScope("kind " + kind, "r").run(_ -> {}));
        assertThat(runtime.snapshot().roots()).hasSize(51);
        assertThat(runtime.snapshot().roots().get("other").succeeded()).isEqualTo(10);
        assertThatThrownBy(() -> runtime.rootScope(" ", "r")).hasMessageContaining("needs a kind");
    }

    @Test
    void itsTreeInheritsItsPriorityTenantAndDeadlineAndANewRootTaskDoesNot(ManualClock clock) {
        Callable<String> ask = () -> Tasks.priority() + " " + Tasks.tenant().orElse("nobody") + " "
                + Tasks.remaining().map(Duration::toSeconds).orElse(0L);
        message().priority(Priority.CRITICAL).tenant("acme").timeout(HOUR).clientTimeout(ofSeconds(9)).run(scope -> {
            assertThat(scope.spawnBlocking("child", ask).join()).isEqualTo("CRITICAL acme 9");
            String nested = message().tenant("other").call(inner -> inner.spawn("child", ask).join());
            assertThat(nested).isEqualTo("CRITICAL other 9");
            assertThat(runtime.spawnRoot("apart", ask).join()).isEqualTo("NORMAL nobody 0");
        });
        clock.awaitIdle();
    }

    @Test
    void underAServiceATimeoutIsKeptAmongTheSlowTreesByTheLatestName(ManualClock clock) {
        RootScope root = message().timeout(ofSeconds(5));
        runtime.supervise("consumer", _ -> catchThrowable(() -> root.run(_ -> {
            root.rename("refunds");
            waitForever();
        })));
        clock.advance(ofSeconds(5));
        assertThat(Extensions.of(runtime).diagnostics().dumpTasks("", 1).slow()).singleElement()
                .matches(slow -> slow.name().equals("refunds") && slow.timedOut());
    }
}
