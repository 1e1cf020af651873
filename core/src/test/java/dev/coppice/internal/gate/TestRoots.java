package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.tree.ScopeRoot;
import dev.coppice.spi.Permit;
import java.lang.reflect.Field;
import java.time.Duration;

/** Roots that gates can serve, and that no runtime runs. */
public final class TestRoots {
    private TestRoots() {}

    public static Root root(String kind, Priority priority, String tenant, long queuedFor) {
        ScopeRoot root = new ScopeRoot(null, null, kind, "test");
        root.priority(priority).queuedFor(Duration.ofNanos(queuedFor));
        if (tenant != null) {
            root.tenant(tenant);
        }
        return root;
    }

    public static Root request(Priority priority, String tenant) {
        return root(RootScope.REQUEST, priority, tenant, 0);
    }

    public static Root request(Timers clock, String tenant, Priority priority, boolean allOrNothing) {
        Root root = request(priority, tenant);
        if (allOrNothing) {
            try {
                Field effects = Root.class.getDeclaredField("effects");
                effects.setAccessible(true);
                effects.set(root, Effects.allOrNothing(clock, Simulation.SECOND));
            } catch (ReflectiveOperationException impossible) {
                throw new AssertionError(impossible);
            }
        }
        return root;
    }

    public static PermitRequest ask(Root root, PermitGate gate, long remaining) {
        return PermitRequest.of(root, gate, PermitRequest.Terms.ORDINARY, remaining);
    }

    public static void end(Root root, long now) {
        if (root.ticket() != null) {
            root.ticket().close(Permit.Outcome.SUCCEEDED, now);
        }
    }
}
