package dev.coppice.autoconfigure.async;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NestedJobsTest {

    private final NestedJobs jobs = new NestedJobs();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyAParentThatWaitsForItsOwnJobIsAFinding(boolean ownJob) throws InterruptedException {
        Inner inner = new Inner();
        CompletableFuture<Void> awaited = ownJob ? inner : new CompletableFuture<>();
        Thread parent = Thread.startVirtualThread(() -> jobs.run("parent", null, () -> {
            jobs.noteSubmission("inner", inner).accepted = true;
            awaited.join();
        }));
        eventually(() -> awaited.getNumberOfDependents() > 0 && parent.getState() == Thread.State.WAITING);

        assertThat(jobs.findings(Duration.ZERO, 1, "bound")).hasSize(ownJob ? 1 : 0);
        awaited.complete(null);
        parent.join();
    }

    private static final class Inner extends CompletableFuture<Void> implements Runnable {
        @Override
        public void run() {}
    }
}
