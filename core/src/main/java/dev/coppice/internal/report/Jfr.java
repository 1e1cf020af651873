package dev.coppice.internal.report;

import dev.coppice.CancelCause;
import dev.coppice.internal.thread.Work;
import dev.coppice.snapshot.Finding;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/**
 * Coppice's events for JDK Flight Recorder. Callers ask {@link #isOn} first, so no class of an event is loaded until
 * something in the JVM has started the recorder.
 */
public final class Jfr {

    /** A runtime image may have been linked without it. */
    private static final boolean PRESENT = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Jfr() {}

    public static boolean isOn() {
        return PRESENT && FlightRecorder.isInitialized();
    }

    /** For the thread that has waited. */
    public static void gateWait(String kind, String gate, @Nullable Work work, long nanos, String outcome) {
        GateWait event = new GateWait();
        if (event.isEnabled()) {
            event.kind = kind;
            event.gate = gate;
            event.task = work == null ? null : work.path();
            event.waited = nanos;
            event.outcome = outcome;
            event.commit();
        }
    }

    public static void cancellation(Work origin, CancelCause cause, int nodes) {
        Cancellation event = new Cancellation();
        if (event.isEnabled()) {
            event.task = origin.path();
            event.cause = cause.name();
            event.nodes = nodes;
            event.commit();
        }
    }

    public static void finding(Finding finding, boolean ended) {
        FindingChange event = new FindingChange();
        event.type = finding.type().name();
        event.subject = finding.subject();
        event.evidence = finding.evidence();
        event.remedy = finding.remedy();
        event.ended = ended;
        event.commit();
    }

    @Name("dev.coppice.GateWait")
    @Label("Gate Wait")
    @Description("A wait of 10 ms or more for a permit has ended")
    @Category("Coppice")
    static final class GateWait extends Event {
        @Label("Kind") @Nullable String kind;
        @Label("Gate") @Nullable String gate;
        @Label("Task") @Nullable String task;
        @Label("Waited") @Timespan long waited;
        @Label("Outcome") @Nullable String outcome;
    }

    @Name("dev.coppice.Cancellation")
    @Label("Cancellation")
    @Description("A task or a scope was cancelled, with all beneath it")
    @Category("Coppice")
    @StackTrace(false)
    static final class Cancellation extends Event {
        @Label("Task") @Nullable String task;
        @Label("Cause") @Nullable String cause;
        @Label("Tasks and Scopes") int nodes;
    }

    @Name("dev.coppice.Finding")
    @Label("Finding")
    @Description("A finding has begun or ended")
    @Category("Coppice")
    @StackTrace(false)
    static final class FindingChange extends Event {
        @Label("Type") @Nullable String type;
        @Label("Subject") @Nullable String subject;
        @Label("Evidence") @Nullable String evidence;
        @Label("Remedy") @Nullable String remedy;
        @Label("Ended") boolean ended;
    }
}
