package dev.coppice.internal.scheduler;

import java.util.Objects;
import org.jspecify.annotations.NullMarked;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** jcstress tests of the scheduler's lock-free parts. Any outcome that is not listed fails. */
@NullMarked
public final class SchedulerStress {
    private SchedulerStress() {}

    /** The owner pops, and pushes into the slot that a thief may still be reading. Items are bits, and are added. */
    @JCStressTest
    @State
    @Outcome(id = "7, 0", expect = Expect.ACCEPTABLE, desc = "The thief got nothing")
    @Outcome(id = {"6, 1", "5, 2", "3, 4"}, expect = Expect.ACCEPTABLE, desc = "The thief got one item")
    public static class RingOwnerAgainstThief {
        private final Ring<Integer> ring = new Ring<>(2);

        public RingOwnerAgainstThief() {
            ring.offer(1);
            ring.offer(2);
        }

        @Actor
        public void owner(II_Result sums) {
            sums.r1 += Objects.requireNonNullElse(ring.poll(), 0);
            sums.r1 += ring.offer(4) ? 0 : 4;
            for (Integer item = ring.poll(); item != null; item = ring.poll()) {
                sums.r1 += item;
            }
        }

        @Actor
        public void thief(II_Result sums) {
            ring.steal(1, item -> sums.r2 += item);
        }
    }

    /** The owner displaces an item and takes the next, while a rescuer reaches for the slot. */
    @JCStressTest
    @State
    @Outcome(id = {"3, 0", "2, 1", "1, 2"}, expect = Expect.ACCEPTABLE, desc = "Each item was taken once")
    public static class SlotOwnerAgainstRescuer {
        private final LifoSlot<Integer> slot = new LifoSlot<>();

        public SlotOwnerAgainstRescuer() {
            slot.swap(1);
        }

        @Actor
        public void owner(II_Result sums) {
            sums.r1 = Objects.requireNonNullElse(slot.swap(2), 0) + Objects.requireNonNullElse(slot.take(), 0);
        }

        @Actor
        public void rescuer(II_Result sums) {
            sums.r2 = Objects.requireNonNullElse(slot.take(), 0);
        }
    }

    /** The last searcher lies down as work arrives. */
    @JCStressTest
    @State
    @Outcome(id = {"true, false", "false, true", "true, true"}, expect = Expect.ACCEPTABLE, desc = "Woken, or saw it")
    @Outcome(id = "false, false", expect = Expect.FORBIDDEN, desc = "The wake-up was lost")
    public static class LastSearcherAgainstProducer {
        private final Ring<Integer> ring = new Ring<>(2);
        private boolean unparked;
        private final Idle idle = new Idle(1, _ -> unparked = true);

        public LastSearcherAgainstProducer() {
            idle.startSearching();
        }

        @Actor
        public void producer(ZZ_Result seen) {
            ring.offer(1);
            idle.wakeOne();
            seen.r1 = unparked;
        }

        @Actor
        public void searcher(ZZ_Result seen) {
            idle.lieDown(0);
            seen.r2 = !ring.isEmpty();
        }
    }
}
