package dev.coppice.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TimerWheelTest {

    /** The model is a plain list of what is pending. */
    @Test
    void wheelFiresWhatTheModelFiresInTheOrderOfTicks() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            List<TimerWheel.Entry> fired = new ArrayList<>();
            List<TimerWheel.Entry> model = new ArrayList<>();
            TimerWheel<TimerWheel.Entry> wheel = new TimerWheel<>(fired::add);
            long now = 0;
            for (int step = 0; step < 400; step++) {
                long span = 1 + random.nextLong(1L << random.nextInt(1, 38));
                int action = random.nextInt(5);
                if (action < 3) {
                    model.add(new TimerWheel.Entry(now + span));
                    wheel.add(model.getLast());
                } else if (action == 3 && !model.isEmpty()) {
                    wheel.remove(model.remove(random.nextInt(model.size())));
                } else {
                    long target = random.nextBoolean() || model.isEmpty() ? now + span : wheel.nextTick();
                    wheel.advance(target);
                    now = target;
                    assertThat(fired).as("seed %d", seed).isSortedAccordingTo(Comparator.comparingLong(e -> e.tick))
                            .containsExactlyInAnyOrderElementsOf(model.stream().filter(e -> e.tick <= target).toList());
                    model.removeAll(fired);
                    fired.clear();
                }
                long earliest = model.stream().mapToLong(entry -> entry.tick).min().orElse(Long.MAX_VALUE);
                assertThat(wheel.nextTick()).as("seed %d", seed).isBetween(now + 1, earliest);
            }
        }
    }
}
