package dev.coppice.test;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.DeadlineExceededException;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CoppiceExtension.class)
class ManualClockTest {

    @RepeatedTest(50)
    void hoursOfSleepsAndADeadlineGiveTheSameResultOnEveryRun(TaskRuntime runtime, ManualClock clock) {
        List<Long> woke = new CopyOnWriteArrayList<>();
        Task<Void> task = runtime.root("report").timeout(ofHours(1)).spawn(() -> {
            while (true) {
                runtime.runScope("step", scope -> scope.spawnBlocking("nap", () -> Tasks.sleep(ofMinutes(25))));
                woke.add(clock.elapsed().toMinutes());
            }
        });
        clock.advance(ofHours(2));
        assertThat(task.isDone()).isTrue();
        assertThatThrownBy(task::join).isInstanceOf(DeadlineExceededException.class);
        assertThat(woke).containsExactly(25L, 50L);
    }

    @Test
    void timeDoesNotGoBack(ManualClock clock) {
        assertThatThrownBy(() -> clock.advance(ofSeconds(-1))).isInstanceOf(IllegalArgumentException.class);
    }
}
