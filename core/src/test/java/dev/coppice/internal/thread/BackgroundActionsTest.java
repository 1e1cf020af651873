package dev.coppice.internal.thread;

import static dev.coppice.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A start fails here as it does at the system's limit: sometimes after the thread has begun to run. */
class BackgroundActionsTest {
    private final List<String> ran = new CopyOnWriteArrayList<>();
    private boolean runs;
    private boolean refuses = true;
    private final BackgroundActions background = new BackgroundActions(job -> new Thread() {
        @Override
        public void start() {
            if (runs) {
                Thread thread = Thread.ofVirtual().start(job);
                eventually(() -> thread.getState() == State.WAITING || !thread.isAlive());
            }
            if (refuses) {
                throw new OutOfMemoryError("unable to create native thread");
            }
        }
    });

    @Test
    void aRefusedActionIsUnfinishedUntilItHasHadAThread() {
        run("hook");
        run("callback");
        background.startPostponed();
        assertThat(background.isIdle()).isFalse();

        liftTheLimit();
        background.startPostponed();

        eventually(background::isIdle);
        assertThat(ran).containsExactlyInAnyOrder("hook", "callback");
    }

    @Test
    void theNextActionThatStartsTakesPostponedOnesAlong() {
        run("hook");
        liftTheLimit();
        run("callback");

        eventually(background::isIdle);
        assertThat(ran).containsExactlyInAnyOrder("hook", "callback");
    }

    @Test
    void aThreadThatRunsThoughItsStartFailedLeavesTheActionToTheNext() {
        runs = true;
        run("hook");
        assertThat(ran).isEmpty();

        liftTheLimit();
        background.startPostponed();

        eventually(background::isIdle);
        assertThat(ran).containsExactly("hook");
    }

    @Test
    void anActionIsAtRestOnlyOnceItHasBegunAndIsBlocked() {
        CompletableFuture<Void> release = new CompletableFuture<>();
        background.run("hook", release::join);
        assertThat(background.isAtRest(_ -> true)).isFalse();

        liftTheLimit();
        background.startPostponed();

        eventually(() -> background.isAtRest(thread -> thread.getState() == Thread.State.WAITING));
        assertThat(background.isAtRest(_ -> false)).isFalse();
        release.complete(null);
    }

    private void run(String name) {
        background.run(name, () -> ran.add(name));
    }

    private void liftTheLimit() {
        runs = true;
        refuses = false;
    }
}
