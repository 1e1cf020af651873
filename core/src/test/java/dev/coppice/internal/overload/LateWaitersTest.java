package dev.coppice.internal.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.internal.gate.QueueFixture;
import dev.coppice.internal.gate.TestRoots;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.util.Nanos;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class LateWaitersTest extends QueueFixture {
    private final Routes routes = new Routes(new AutomaticGates(gate.clock(), 0, _ -> {}), () -> false);

    @Test
    void anAdmittedWaiterDoesNotStartWhatItsDeadlineWouldCut() {
        Supplier<Root> admitted = () -> {
            Root tree = tree();
            routes.admit(tree, routes.get("report"), true, true, Nanos.FOREVER, now.get());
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
                join(name, TestRoots.ask(admitted.get(), gate, deadline), Waiter.Mode.WAIT_IF_ROOM));
        join("not admitted", TestRoots.ask(tree(), gate, 60), Waiter.Mode.WAIT_IF_ROOM);
        assertThat(refused).containsExactly("at once");
        now.addAndGet(50);
        assertThat(serveAll()).isEqualTo("holder in time not admitted");
        assertThat(refused).containsExactly("at once", "at its turn");
    }

    @Test
    void aTenantsHoldIsKeptUpToDateWhileNobodyWaits() {
        IntConsumer request = deadline -> {
            Root tree = tree(Priority.NORMAL, "shop");
            routes.admit(tree, routes.get("report"), true, true, Nanos.FOREVER, now.get());
            join("report", TestRoots.ask(tree, gate, deadline), Waiter.Mode.WAIT_IF_ROOM);
        };
        for (int lesson = 0; lesson < 200; lesson++) {
            request.accept(9000);
            if (lesson < 32) {
                join("other", tree());
            }
            now.addAndGet(lesson < 32 ? 2000 : 100);
            serveAll();
        }
        join("holder", tree());
        request.accept(1000);
        serveAll();
        assertThat(refused).isEmpty();
    }

    @Test
    void aRouteWhoseUsualHoldIsStaleGetsAnotherChance() {
        IntConsumer request = deadline -> {
            Root tree = tree();
            routes.admit(tree, routes.get("report"), true, true, Nanos.FOREVER, now.get());
            join("report", TestRoots.ask(tree, gate, deadline), Waiter.Mode.WAIT_IF_ROOM);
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
}
