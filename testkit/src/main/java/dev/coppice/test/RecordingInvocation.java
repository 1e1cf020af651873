package dev.coppice.test;

import dev.coppice.internal.util.Log;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A run that is not cancelled. The second shows that the points are the same each time. */
final class RecordingInvocation extends AbstractInvocation {

    private static final String NO_POINT = """
            The test has no point at which to cancel it, so it would prove nothing.
            Run the code inside run.attempt(...). A point is a wait that Coppice sees: a limit, SQL through a \
            DataSource bean, a call through Boot's HTTP clients, a join, a channel, Tasks.sleep or Tasks.checkpoint. \
            Thread.sleep, a latch and a mock are none, nor is a wait in a job, or in a task that the code cancels.""";

    private final @Nullable RecordingInvocation earlier;
    private volatile boolean selected;
    private volatile @Nullable Recording recording;

    RecordingInvocation(Fixtures fixtures, @Nullable RecordingInvocation earlier) {
        super(fixtures, null);
        this.earlier = earlier;
    }

    @Override
    public String getDisplayName(int number) {
        selected = true; // JUnit does not ask for the name of a run that it has filtered out.
        return "[" + number + "] not cancelled" + (earlier == null ? "" : ", again");
    }

    boolean hasFailed() {
        return selected && recording == null;
    }

    @Nullable Recording recording() {
        return recording;
    }

    @Override
    void judge(ExtensionContext context, Attempts ended) {
        if (earlier == null) {
            ended.log.warnings().forEach(warning -> {
                Log.warn(context.getRequiredTestMethod().getName() + ": " + warning, null);
                context.publishReportEntry("warning", warning);
            });
        }
        List<Leftover> left = ended.log.takeLeftovers();
        if (!left.isEmpty()) {
            throw new AssertionError(Report.uncancelled(left));
        }
        if (context.getExecutionException().isPresent()) {
            return;
        }
        Recording made = Recording.of(ended.log, ended.nanos());
        if (made.points().isEmpty()) {
            throw new AssertionError(NO_POINT);
        }
        List<String> differences = earlier != null && earlier.recording instanceof Recording first
                ? first.differencesFrom(made) : List.of();
        if (!differences.isEmpty()) {
            throw new AssertionError(Report.unstable(differences));
        }
        recording = made;
    }
}
