package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.util.Nanos;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Words the evidence and the remedy for one gate that is in trouble.
 *
 * @param looks at least one
 * @param cpuIsShort whether threads queue for a processor
 */
record GateReport(PermitGate gate, List<Congestion> looks, History history, long window, boolean cpuIsShort) {

    static final Awaited CPU = new Awaited("cpu", "cpu");

    /** Returns the look at which its permits were held longest. */
    Congestion slowest() {
        return looks.reversed().stream().max(Comparator.comparingLong(Congestion::longestHold)).orElseThrow();
    }

    /** Returns true if what its holders do explains the trouble. The CPU's and the heap's permits only count roots. */
    boolean isSlow() {
        return hasRealPermits() && slowest().isSlow();
    }

    /** Returns the gate at which its holders queue in turn, if they do. Without a processor, any call looks slow. */
    @Nullable Awaited queuesAt() {
        Congestion worst = slowest();
        if (cpuIsShort && isSlow() && !worst.isStuck()) {
            return CPU;
        }
        return worst.occupancy().awaited() instanceof Occupancy.Dependency on && on.sort() == Occupancy.Sort.GATE
                && !on.awaited().equals(Occupancy.waitAt(gate)) ? on.awaited() : null;
    }

    private boolean hasRealPermits() {
        return gate.kind() != Bound.Kind.CPU && gate.kind() != Bound.Kind.HEAP;
    }

    /** Returns sentences that each begin with a space. */
    String figures() {
        int waiting = looks.stream().mapToInt(look -> look.occupancy().waiting()).max().orElseThrow();
        boolean bounds = hasRealPermits() && gate.capacity() < PermitGate.MAX_PERMITS;
        long refused = history.recentAt(gate).refused();
        StringJoiner events = new StringJoiner(" and ", " In the last " + Nanos.format(window) + ", ", ".")
                .setEmptyValue("");
        if (refused > 0) {
            events.add("it refused " + refused);
        }
        if (waiting > 0) {
            events.add("up to " + waiting + " waited at once");
        }
        return (bounds ? " Its capacity is " + gate.capacity() + "." : "") + events
                + slowest().occupancy().describeHolders();
    }

    String remedy() {
        Congestion worst = slowest();
        if (!hasRealPermits()) {
            return gate.remedy();
        }
        if (queuesAt() instanceof Awaited inner) {
            return "Its holders wait for " + inner.describe() + ", so start there.";
        }
        if (worst.isSlow()) {
            return worst.compareHolds() + " More permits or replicas will not help: find what has slowed its "
                    + "holders.";
        }
        if (worst.isStuck()) {
            return worst.compareHolds() + " First see what holds them.";
        }
        if (gate.adapts() || !(gate.label().property() instanceof String property)) {
            return gate.remedy() + (gate.kind() == Bound.Kind.ROUTE ? ""
                    : " More replicas will not help, since they call the same service.");
        }
        Traffic trouble = history.troubleAt(gate);
        long hold = trouble.hold(gate);
        if (hold == 0) {
            return "None of its permits has come back yet, so first see what holds them.";
        }
        return Sizing.advise(property, gate.capacity(), trouble.rate(), hold, worst.usual(), gate.onsetRate())
                + (gate.kind() == Bound.Kind.CONNECTION ? " If the database has no room for that, make the queries "
                        + "and transactions shorter: more replicas will not help."
                        : " If what its holders call has no room for that, more replicas will not help either.");
    }
}
