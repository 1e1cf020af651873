package dev.coppice.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

class RingTest {

    @Test
    void thiefTakesTheOlderHalfAndAFullRingRefuses() {
        Ring<Integer> ring = new Ring<>(4);
        assertThat(IntStream.range(0, 5).mapToObj(ring::offer)).containsExactly(true, true, true, true, false);
        List<Integer> stolen = new ArrayList<>();
        ring.steal(4, stolen::add);
        assertThat(stolen).containsExactly(0, 1);
        assertThat(ring.poll()).isEqualTo(2);
        assertThat(ring.room()).isEqualTo(3);
    }

    /** The owner overflows a ring of two slots, as a worker does, while two thieves steal. */
    @Test
    void everyItemIsTakenExactlyOnceInEveryInterleaving() {
        Lincheck.runConcurrentTest(3000, () -> {
            Ring<Integer> ring = new Ring<>(2);
            List<List<Integer>> taken = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            Thread first = new Thread(() -> ring.steal(2, taken.get(1)::add));
            Thread second = new Thread(() -> ring.steal(2, taken.get(2)::add));
            ring.offer(0);
            first.start();
            second.start();
            for (int item = 1; item < 5; item++) {
                if (!ring.offer(item)) {
                    ring.steal(1, taken.get(0)::add);
                    taken.get(0).add(item);
                }
            }
            for (Integer item = ring.poll(); item != null; item = ring.poll()) {
                taken.get(0).add(item);
            }
            join(first);
            join(second);
            List<Integer> all = taken.stream().flatMap(List::stream).sorted().toList();
            if (!all.equals(List.of(0, 1, 2, 3, 4))) {
                throw new AssertionError(taken);
            }
        });
    }

    private static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }
}
