package dev.coppice.internal.tree;

import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.Task;
import dev.coppice.internal.gate.Claimant;
import dev.coppice.internal.report.Profile;
import dev.coppice.internal.report.Profiles;
import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.Finding;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Tells the profiles and the listeners of work that has ended. */
final class Endings {

    private static final int MAX_CAUSES = 32;

    private Endings() {}

    /** It never throws, because the task's joiners have yet to be woken. */
    static void ofTask(TaskNode<?> task, Task.State outcome) {
        try {
            if (task.parent == null && !task.isService()) {
                ofRoot(task, Profiles.TASK, outcomeOf(task, task.mark(), null));
            }
            if (!task.forest.listeners.isEmpty()) {
                Duration age = Duration.ofNanos(task.age());
                task.forest.listeners.tell(listener -> listener.taskEnded(task.name(), outcome, age));
            }
        } catch (Throwable failure) {
            ErrorSurvival.report(failure);
        }
    }

    /** It never throws, because the scope's result is settled. */
    static void ofScope(Node root, String kind, Profile.Outcome outcome) {
        try {
            ofRoot(root, kind, outcome);
        } catch (Throwable failure) {
            ErrorSurvival.report(failure);
        }
    }

    private static void ofRoot(Node root, String kind, Profile.Outcome outcome) {
        long now = root.forest.timers.now();
        Claimant claimant = root.claimant;
        root.forest.profiles.of(kind, root.name())
                .add(outcome, now - root.startedAt, claimant == null ? null : claimant.time, now);
    }

    /** Counts, logs and reports an all-or-nothing root that {@code mark} has cut after an effect. */
    static void reportIfHalfDone(Node root, String kind, Mark mark) {
        if (root.effects == null || mark.failureOf(root) != null || !root.effects.any()) {
            return;
        }
        if (mark.isLifted() && mark.unfinished().size() == 1) {
            return; // Its one thread was cut first, so the effects are its cleanup.
        }
        String evidence = mark.explain(root) + " It may be half done, since it had begun: "
                + Log.printable(String.join("; ", root.effects.list())) + ".";
        String remedy = "Check what it left behind. " + switch (mark.cause()) {
            case DEADLINE -> "Give the call that hung a timeout of its own, or raise coppice.tasks.overrun.";
            case SHUTDOWN -> "Raise coppice.shutdown.timeout, so that it can finish.";
            default -> "Something cancelled or interrupted it.";
        };
        root.forest.background.run("Logging", () -> Log.warn(evidence + " " + remedy, null)); // Each one matters.
        root.forest.reported.add(new Finding(Finding.Type.CUT_AFTER_EFFECT, root.name(), evidence, remedy));
        root.forest.listeners.tell(listener -> listener.cutAfterEffect(kind));
    }

    /** Returns how a root ended. {@code answered} is a failure that a handler took. */
    static Profile.Outcome outcomeOf(Node root, @Nullable Mark mark, @Nullable Throwable answered) {
        if (mark == null) {
            return answered == null ? Profile.Outcome.SUCCEEDED : outcomeOf(answered);
        }
        return mark.isTimeoutOf(root) ? Profile.Outcome.TIMED_OUT
                : mark.failureOf(root) instanceof Throwable failure ? outcomeOf(failure) : Profile.Outcome.CANCELLED;
    }

    private static Profile.Outcome outcomeOf(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof DeadlineExceededException) {
                return Profile.Outcome.TIMED_OUT;
            }
            if (cause instanceof OverloadedException) {
                return Profile.Outcome.REFUSED;
            }
        }
        return Profile.Outcome.FAILED;
    }
}
