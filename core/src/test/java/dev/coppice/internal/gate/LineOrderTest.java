package dev.coppice.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A gate with one permit, which is held while the line forms. */
class LineOrderTest {
    private static final GateLabel LABEL = new GateLabel(GateSnapshot.Kind.LIMIT, "gate", "");

    private final AtomicLong now = new AtomicLong();
    private final List<String> served = new ArrayList<>();
    private final List<String> refused = new ArrayList<>();
    private PermitGate gate = new PermitGate(LABEL, 1, 1000, new SetClock(now));
    private Permit held;

    private static Claimant tree(Priority priority, String tenant) {
        return new Claimant(priority, tenant, 0, Claimant.Sort.REQUEST, new Effects());
    }

    private static Claimant tree() {
        return tree(Priority.NORMAL, null);
    }

    private void join(String name, Claimant tree) {
        join(name, Claim.of(tree, gate, false, Nanos.FOREVER), Waiter.Mode.WAIT_IF_ROOM);
    }

    private void join(String name, Claim claim, Waiter.Mode mode) {
        gate.join(new Waiter(claim, Nanos.FOREVER) {
            @Override
            protected void wake() {
                (permit() == null ? refused : served).add(name);
                held = permit() == null ? held : permit();
            }
        }, mode);
    }

    private String serveAll() {
        while (gate.inUse() > 0) {
            held.release(Permit.Outcome.SUCCEEDED);
        }
        return String.join(" ", served);
    }

    @Test
    void priorityThenFavourThenTenantThenArrival() {
        Claimant page = tree();
        join("page1", page);
        join("low", tree(Priority.SHEDDABLE, null));
        Stream.of("big1", "big2", "big3").forEach(name -> join(name, tree(Priority.NORMAL, "big")));
        join("small", tree(Priority.NORMAL, "small"));
        join("page2", page);
        join("critical", tree(Priority.CRITICAL, null));
        assertThat(serveAll()).isEqualTo("page1 critical page2 big1 small big2 big3 low");
    }

    @Test
    void aMessageWaitsNoLongerThanInAPlainQueue() {
        join("holder", tree());
        join("normal", tree());
        join("message", new Claimant(Priority.NORMAL, null, 0, Claimant.Sort.MESSAGE, new Effects()));
        Stream.of("critical1", "critical2").forEach(name -> join(name, tree(Priority.CRITICAL, null)));
        assertThat(serveAll()).isEqualTo("holder critical1 message critical2 normal");
    }

    @Test
    void aMessageKeepsItsPlaceInAFullLineButCannotOverfillIt() {
        gate = new PermitGate(LABEL, 1, 1, new SetClock(now));
        join("holder", tree());
        Stream.of("first", "second")
                .forEach(name -> join(
                        name, new Claimant(Priority.NORMAL, null, 0, Claimant.Sort.MESSAGE, new Effects())));
        join("critical", tree(Priority.CRITICAL, null));
        assertThat(refused).containsExactly("second", "critical");
    }

    @Test
    void interleavedTreesAreFinishedOneAfterTheOther() {
        join("holder", tree());
        Claimant first = tree();
        Claimant second = tree();
        for (int call = 1; call <= 3; call++) {
            join("a" + call, first);
            join("b" + call, second);
        }
        assertThat(serveAll()).isEqualTo("holder a1 a2 a3 b1 b2 b3");
    }

    @Test
    void theFavourRunsOutByCount() {
        Claimant batch = tree();
        join("batch", batch);
        join("request", tree());
        IntStream.range(0, 100).forEach(_ -> join("batch", batch));
        serveAll();
        assertThat(served.indexOf("request")).isEqualTo(1 + 32);
    }

    @Test
    void theFavourRunsOutByTime() {
        Claimant batch = tree();
        join("first", batch);
        join("request", tree());
        join("early", batch);
        now.set(TimeUnit.SECONDS.toNanos(10));
        join("late", batch);
        assertThat(serveAll()).isEqualTo("first early request late");
    }

    @Test
    void aFullLineRefusesWhoeverWouldBeServedLast() {
        gate = new PermitGate(LABEL, 1, 3, new SetClock(now));
        Claimant page = tree();
        join("page1", page);
        join("low", tree(Priority.SHEDDABLE, null));
        Stream.of("big1", "big2", "big3", "big4").forEach(name -> join(name, tree(Priority.NORMAL, "big")));
        join("small", tree(Priority.NORMAL, "small"));
        join("page2", page);
        assertThat(refused).containsExactly("low", "big4", "big3", "big2");
        assertThat(serveAll()).isEqualTo("page1 page2 big1 small");
    }

    @Test
    void somePlacesAreNeverTakenAway() {
        gate = new PermitGate(LABEL, 1, 4, new SetClock(now));
        Claimant written = tree();
        written.effects.note("a commit");
        join("holder", tree());
        join("written", written);
        join("shielded", Claim.of(tree(), gate, true, Nanos.FOREVER), Waiter.Mode.WAIT_IF_ROOM);
        join("job", Claim.UNATTENDED, Waiter.Mode.WAIT_IF_ROOM);
        join("patient", Claim.ANONYMOUS, Waiter.Mode.WAIT_REGARDLESS);
        join("critical", tree(Priority.CRITICAL, null));
        assertThat(refused).containsExactly("critical");
    }

    @Test
    void anAdmittedWaiterDoesNotStartWhatItsDeadlineWouldCut() {
        Door door = new Door(gate.clock);
        Supplier<Claimant> admitted = () -> {
            Claimant tree = tree();
            door.admit(tree, door.route("report"), true);
            return tree;
        };
        for (int lesson = 0; lesson < 32; lesson++) {
            join("teacher", admitted.get());
            now.addAndGet(100);
            serveAll();
        }
        served.clear();
        join("holder", tree());
        Map.of("at once", 99L, "at its turn", 120L, "in time", 200L).forEach((name, deadline) ->
                join(name, Claim.of(admitted.get(), gate, false, deadline), Waiter.Mode.WAIT_IF_ROOM));
        join("not admitted", Claim.of(tree(), gate, false, 60), Waiter.Mode.WAIT_IF_ROOM);
        assertThat(refused).containsExactly("at once");
        now.addAndGet(50);
        assertThat(serveAll()).isEqualTo("holder in time not admitted");
        assertThat(refused).containsExactly("at once", "at its turn");
    }

    @Test
    void aRouteWhoseUsualHoldIsStaleGetsAnotherChance() {
        Door door = new Door(gate.clock);
        IntConsumer request = deadline -> {
            Claimant tree = tree();
            door.admit(tree, door.route("report"), true);
            join("report", Claim.of(tree, gate, false, deadline), Waiter.Mode.WAIT_IF_ROOM);
        };
        for (int lesson = 0; lesson < 32; lesson++) {
            request.accept(9000);
            now.addAndGet(2000);
            serveAll();
        }
        served.clear();
        for (int attempt = 0; attempt < 200; attempt++) {
            join("other", tree());
            request.accept(1000);
            now.addAndGet(100);
            serveAll();
        }
        assertThat(refused).hasSizeBetween(1, 150);
        assertThat(served).endsWith("other", "report");
    }

    @Test
    void tenantsBeyondTheFirstFewHundredShareALane() {
        Rank rank = new Rank();
        IntStream.range(0, 10_000).forEach(tenant -> rank.laneOf("tenant " + tenant));
        assertThat(rank.laneCount()).isEqualTo(257);
    }
}
