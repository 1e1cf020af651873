package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.timer.WheelTimers;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.NullMarked;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/**
 * A gate with one permit, which is held, and one waiter. Each result is the waiter's state, the rivals that were told
 * they won, the permits in use and the wake-ups. jcstress skips the three-way race with fewer than three processors.
 */
@NullMarked
public final class GateStress {
    private static final String GRANTED = "GRANTED 0 1 1";
    private static final String WITHDRAWN = "WITHDRAWN 1 0 1";
    private static final String EVICTED = "REFUSED 1 0 1";

    private GateStress() {}

    @JCStressTest
    @State
    @Outcome(id = {GRANTED, WITHDRAWN, EVICTED}, expect = Expect.ACCEPTABLE, desc = "One transition won")
    public static class GrantAgainstWithdrawalAgainstEviction {
        private final Race race = new Race().join();

        @Actor
        public void grant() {
            race.release();
        }

        @Actor
        public void withdraw() {
            race.takeBack();
        }

        @Actor
        public void evict() {
            race.evict();
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 = race.result();
        }
    }

    /** The same race for two processors: each actor makes two of the three moves. */
    @JCStressTest
    @State
    @Outcome(id = {GRANTED, WITHDRAWN, EVICTED}, expect = Expect.ACCEPTABLE, desc = "One transition won")
    public static class EachAgainstEach {
        private final Race race = new Race().join();
        private final int first = ThreadLocalRandom.current().nextInt(3);

        @Actor
        public void one() {
            race.move(first);
            race.move(first + 2);
        }

        @Actor
        public void other() {
            race.move(first + 1);
            race.move(first + 2);
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 = race.result();
        }
    }

    @JCStressTest
    @State
    @Outcome(id = GRANTED, expect = Expect.ACCEPTABLE, desc = "No permit stayed free while somebody waited")
    public static class ReleaseAgainstJoin {
        private final Race race = new Race();

        @Actor
        public void release() {
            race.release();
        }

        @Actor
        public void join() {
            race.join();
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 = race.result();
        }
    }

    /** Its result is whether the caller got a permit, and whether the use was seen. */
    @JCStressTest
    @State
    @Outcome(id = {"true true", "false false", "false true"}, expect = Expect.ACCEPTABLE, desc = "No call went unseen")
    public static class ShrinkAgainstTake {
        private final PermitGate gate = new PermitGate(Race.LABEL, 1, 1, Race.CLOCK);
        private boolean taken;
        private boolean seen;

        @Actor
        public void take() {
            taken = gate.tryAcquire(PermitRequest.ANONYMOUS) != null;
        }

        @Actor
        public void shrink() {
            gate.resize(0);
            seen = gate.inUse() > 0;
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 = taken + " " + seen;
        }
    }

    static final class Race extends Waiter {
        private static final Timers CLOCK = new WheelTimers(Thread::start);
        private static final GateLabel LABEL = new GateLabel(GateSnapshot.Kind.LIMIT, "gate", "");

        private final PermitGate gate = new PermitGate(LABEL, 1, 1, CLOCK);
        private final Permit held = requireNonNull(gate.tryAcquire(PermitRequest.ANONYMOUS));
        private final AtomicInteger wins = new AtomicInteger();
        private final AtomicInteger wakeUps = new AtomicInteger();

        Race() {
            super(PermitRequest.ANONYMOUS, Nanos.FOREVER);
        }

        Race join() {
            gate.join(this, Mode.WAIT_IF_ROOM);
            return this;
        }

        void release() {
            held.release(Permit.Outcome.SUCCEEDED);
        }

        void takeBack() {
            wins.addAndGet(gate.withdraw(this) ? 1 : 0);
        }

        void evict() {
            wins.addAndGet(gate.evict(this, Refusal.QUEUE_FULL) ? 1 : 0);
        }

        void move(int number) {
            switch (number % 3) {
                case 0 -> release();
                case 1 -> takeBack();
                default -> evict();
            }
        }

        String result() {
            return state() + " " + wins + " " + gate.inUse() + " " + wakeUps;
        }

        @Override
        protected void wake() {
            wakeUps.incrementAndGet();
        }
    }
}
