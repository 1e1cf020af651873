package dev.coppice.internal.tree;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Threads here run inside their {@code start()}, or fail there as they do at the system's limit. */
class BackgroundTest {
    private final List<String> ran = new ArrayList<>();
    private boolean runs;
    private boolean refuses = true;
    private final Background background = new Background(job -> new Thread() {
        @Override
        public void start() {
            if (runs) {
                job.run();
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
        assertThat(background.threads()).isEmpty();

        liftTheLimit();
        background.startPostponed();

        assertThat(ran).containsExactlyInAnyOrder("hook", "callback");
        assertThat(background.isIdle()).isTrue();
    }

    @Test
    void theNextActionThatStartsTakesPostponedOnesAlong() {
        run("hook");
        liftTheLimit();
        run("callback");
        assertThat(ran).containsExactlyInAnyOrder("hook", "callback");
    }

    @Test
    void anActionThatRanThoughItsStartFailedIsNotRepeated() {
        runs = true;
        run("hook");
        liftTheLimit();
        background.startPostponed();

        assertThat(ran).containsExactly("hook");
        assertThat(background.isIdle()).isTrue();
    }

    private void run(String name) {
        background.run(name, () -> ran.add(name));
    }

    private void liftTheLimit() {
        runs = true;
        refuses = false;
    }
}
