package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.tree.ScopeRoot;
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

    public static PermitRequest ask(Root root, PermitGate gate, long remaining) {
        return PermitRequest.of(root, gate, PermitRequest.Terms.ORDINARY, remaining);
    }

    public static void end(Root root) {
        if (root.ticket() != null) {
            root.ticket().close();
        }
    }
}
