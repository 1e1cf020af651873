package dev.coppice.spi;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Body;
import dev.coppice.CancelCause;
import dev.coppice.Contract;
import dev.coppice.Limit;
import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.Support;
import dev.coppice.Task;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.test.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The SPI as an integration uses it. */
class ExtensionsTest extends Contract {
    private Extensions extensions;

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("one", 1);
    }

    @BeforeEach
    void takeExtensions() {
        extensions = Extensions.of(runtime);
    }

    @Test
    void aLeafShowsItsWaitAndIsStoppedByItsOwnMeansWhileTheInterruptIsDeferred() throws InterruptedException {
        Leaf leaf = new Leaf() {
            @Override
            public String kind() {
                return "ldap";
            }

            @Override
            public void cancel() {
                release.complete(null);
            }
        };
        List<Boolean> flags = new CopyOnWriteArrayList<>();
        Task<Void> task = runtime.spawnRoot("login", () -> {
            Caller caller = Caller.current();
            Caller.Deferral deferral = caller.deferInterrupts();
            caller.call(leaf, this::startAndHold);
            flags.add(Thread.currentThread().isInterrupted());
            deferral.close();
            deferral.close();
            flags.add(catchThrowable(Support::waitForever) instanceof InterruptedException);
        });
        started.await();
        assertThat(extensions.diagnostics().dumpTasks("login", 1).trees().getFirst().waitingFor()).isEqualTo("ldap");
        Caller seen = extensions.diagnostics().callersInLeaves().getFirst();
        assertThatThrownBy(seen::deferInterrupts).hasMessageContaining("This thread does not run login");
        task.cancel();
        task.joinOr(null);
        assertThat(flags).containsExactly(false, true);
        assertThat(seen.cancellation().cause()).isEqualTo(CancelCause.REQUESTED);
    }

    @Test
    void aCallThatGoesOnByItselfHearsOfItsCallersCancellationUntilItEnds() {
        CompletableFuture<String> early = new CompletableFuture<>();
        CompletableFuture<String> late = new CompletableFuture<>();
        RootScope root = runtime.rootScope("job", "root");
        root.run(_ -> {
            Caller.current().onCancel(() -> early.complete("closed")).close();
            Caller.current().onCancel(() -> early.complete("open"));
            root.cancel();
            Caller.current().onCancel(() -> late.complete("late"));
        });
        assertThat(List.of(early.join(), late.join())).containsExactly("open", "late");
    }

    @Test
    void aTimeoutGrowsWithProgressAndAClientsIsToldFromTheServices(ManualClock clock) {
        RootScope root = runtime.rootScope("call", "upload").timeout(HOUR).clientTimeout(ofSeconds(1));
        CompletableFuture<Caller> caller = new CompletableFuture<>();
        runtime.spawnRoot("server", () -> catchThrowable(() -> root.run(_ -> {
            Caller.current().extendTimeout(() -> ofSeconds(3));
            caller.complete(Caller.current());
            Support.waitForever();
        })));
        clock.advance(ofSeconds(2));
        assertThat(caller.join().cancellation()).isNull();
        clock.advance(ofSeconds(1));
        assertThat(caller.join().cancellation()).matches(Cancellation::isClientTimeout)
                .matches(cancellation -> cancellation.root() == root && cancellation.asTimeout() != null);
    }

    @Test
    void aGateIsAnnouncedCountedAndDiagnosed() {
        List<String> announced = new ArrayList<>();
        extensions.addListener(new RuntimeListener() {
            @Override
            public void gateAdded(GateSnapshot.Kind kind, String name) {
                announced.add(name);
            }
        });
        Gate gate = extensions.addGate("mail", 1, "mail.max-sessions");
        Permit permit = gate.tryEnter(Priority.NORMAL);
        assertThat(gate.tryEnter(Priority.NORMAL)).isNull();
        permit.release(Permit.Outcome.SUCCEEDED);
        assertThat(announced).containsExactly("blocking", "compute", "one", "mail");
        assertThat(runtime.snapshot().gates().getLast()).extracting(
                GateSnapshot::inUse, GateSnapshot::refused, GateSnapshot::holds).containsExactly(0, 1L, 1L);
        assertThat(extensions.diagnostics().summary().findings())
                .anyMatch(finding -> finding.remedy().contains("mail.max-sessions"));
    }

    @Test
    void aSourceOfFindingsThatFailsHidesNoOther() {
        Finding finding = new Finding(Finding.Type.SATURATED_POOL, "mail", "It is full.", "Wait.");
        extensions.addFindings(() -> Support.fail(boom));
        extensions.addFindings(() -> List.of(finding));
        assertThat(runtime.snapshot().findings()).contains(finding);
    }

    @Test
    void anItemOfABatchHoldsNoPermitWhileItsDecoratorPauses(ManualClock clock) {
        extensions.decorate("one", new LimitDecorator() {
            @Override
            public <T, X extends Throwable> T call(Attempts attempts, Body<T, X> body) throws X {
                attempts.pause(ofSeconds(10));
                return attempts.withPermit(body);
            }
        });
        Limit limit = runtime.limit("one");
        Task<List<Integer>> map = runtime.spawnRoot("map", () -> runtime.map(limit, List.of(1, 2), _ -> limit.inUse()));
        clock.awaitIdle();
        assertThat(limit.inUse()).isZero();
        clock.advance(ofSeconds(20));
        assertThat(map.join()).containsExactly(1, 1);
    }
}
