package dev.coppice.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.util.Nanos;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FairQueueTest extends QueueFixture {
    @Test
    void priorityThenStartedThenTenantThenArrival() {
        Root page = tree();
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
        join("message", TestRoots.root(RootScope.MESSAGE, Priority.NORMAL, null, 0));
        Stream.of("critical1", "critical2").forEach(name -> join(name, tree(Priority.CRITICAL, null)));
        assertThat(serveAll()).isEqualTo("holder critical1 message critical2 normal");
    }

    @Test
    void aMessageKeepsItsPlaceInAFullQueueButCannotOverfillIt() {
        gate = new PermitGate(LABEL, 1, 1, new SetClock(now));
        join("holder", tree());
        Stream.of("first", "second")
                .forEach(name -> join(
                        name, TestRoots.root(RootScope.MESSAGE, Priority.NORMAL, null, 0)));
        join("critical", tree(Priority.CRITICAL, null));
        assertThat(refused).containsExactly("second", "critical");
    }

    @Test
    void interleavedTreesAreFinishedOneAfterTheOther() {
        join("holder", tree());
        Root first = tree();
        Root second = tree();
        for (int call = 1; call <= 3; call++) {
            join("a" + call, first);
            join("b" + call, second);
        }
        assertThat(serveAll()).isEqualTo("holder a1 a2 a3 b1 b2 b3");
    }

    @Test
    void skippingAheadRunsOutByCount() {
        Root batch = tree();
        join("batch", batch);
        join("request", tree());
        IntStream.range(0, 100).forEach(_ -> join("batch", batch));
        serveAll();
        assertThat(served.indexOf("request")).isEqualTo(1 + 32);
    }

    @Test
    void skippingAheadRunsOutByTime() {
        Root batch = tree();
        join("first", batch);
        join("request", tree());
        join("early", batch);
        now.set(TimeUnit.SECONDS.toNanos(10));
        join("late", batch);
        assertThat(serveAll()).isEqualTo("first early request late");
    }

    @Test
    void aFullQueueRefusesWhoeverWouldBeServedLast() {
        gate = new PermitGate(LABEL, 1, 3, new SetClock(now));
        Root page = tree();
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
        Root written = tree();
        written.effects().note("a commit");
        join("holder", tree());
        join("written", written);
        join("shielded", PermitRequest.of(tree(), gate, PermitRequest.Terms.SHIELDED, Nanos.FOREVER),
                Waiter.Mode.WAIT_IF_ROOM);
        join("job", PermitRequest.UNATTENDED, Waiter.Mode.WAIT_IF_ROOM);
        join("patient", PermitRequest.ANONYMOUS, Waiter.Mode.WAIT_REGARDLESS);
        join("critical", tree(Priority.CRITICAL, null));
        assertThat(refused).containsExactly("critical");
    }

    @Test
    void tenantsBeyondTheFirstFewHundredShareAQueue() {
        PriorityLevel level = new PriorityLevel();
        IntStream.range(0, 10_000).forEach(tenant -> level.flow("tenant " + tenant, null).reserve(1));
        assertThat(level.busyTenants()).isEqualTo(257);
        assertThat(level.flow(Tenant.BACKGROUND, null).tenant.key).isSameAs(Tenant.BACKGROUND);
    }
}
