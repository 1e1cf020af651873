package dev.coppice.internal.gate;

import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.Permit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Events in simulated time, with one seeded source of chance. Times are nanoseconds. */
public final class Simulation {
    public static final long MS = 1_000_000;
    public static final long SECOND = 1000 * MS;

    public final SetClock clock = new SetClock(new AtomicLong());
    public final SplittableRandom random;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::number));
    private long scheduled;

    public Simulation(long seed) {
        random = new SplittableRandom(seed);
    }

    public static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("seeds", 3));
    }

    public long now() {
        return clock.now();
    }

    public void after(double delay, Runnable action) {
        events.add(new Event(now() + (long) delay, scheduled++, action));
    }

    /** Runs {@code action} at random, that many times a second on average, between two seconds. */
    public void arrivals(double rate, double from, double until, Runnable action) {
        double next = from + random.nextExponential() / rate;
        if (next < until) {
            after(next * SECOND - now(), () -> {
                action.run();
                arrivals(rate, next, until, action);
            });
        }
    }

    /** Within a tenth of {@code millis}. */
    public double about(double millis) {
        return millis * MS * random.nextDouble(0.9, 1.1);
    }

    public void run() {
        for (Event event = events.poll(); event != null; event = events.poll()) {
            clock.time().set(Math.max(now(), event.at));
            event.action.run();
        }
    }

    /** Asks for a permit as a thread would, and gives one of the two answers. */
    public Waiter ask(PermitGate gate, PermitRequest request, long maxWait, Consumer<Permit> granted,
            Runnable refused) {
        Waiter waiter = new Waiter(request, maxWait) {
            @Override
            protected void wake() {
                if (state() != State.WITHDRAWN) {
                    after(0, permit() == null ? refused : () -> granted.accept(permit()));
                }
            }
        };
        gate.join(waiter, Waiter.Mode.WAIT_IF_ROOM);
        if (waiter.state() == Waiter.State.WAITING && maxWait != Nanos.FOREVER) {
            after(maxWait, () -> gate.evict(waiter, Waiter.Refusal.WAITED_TOO_LONG));
        }
        return waiter;
    }

    /** What became of some calls. */
    public final class Results {
        private final List<long[]> served = new ArrayList<>();
        private final List<Long> lost = new ArrayList<>();

        public void serve(long began) {
            served.add(new long[] {began, now()});
        }

        public void lose(long began) {
            lost.add(began);
        }

        /** The calls that ended well, a second. */
        public double goodput(double from, double until) {
            return served.stream().filter(call -> within(call[1], from, until)).count() / (until - from);
        }

        /** The same, of those that took at most that long. */
        public double goodput(double from, double until, double millis) {
            return served.stream().filter(call -> within(call[1], from, until) && call[1] - call[0] <= millis * MS)
                    .count() / (until - from);
        }

        public double p99Millis(double from, double until) {
            long[] times = served.stream().filter(call -> within(call[0], from, until))
                    .mapToLong(call -> call[1] - call[0]).sorted().toArray();
            return (double) times[(int) (times.length * 0.99)] / MS;
        }

        public long lost(double from, double until) {
            return lost.stream().filter(began -> within(began, from, until)).count();
        }

        public double servedPart(double from, double until) {
            long count = served.stream().filter(call -> within(call[0], from, until)).count();
            return (double) count / (count + lost(from, until));
        }

        private static boolean within(long time, double from, double until) {
            return time >= from * SECOND && time < until * SECOND;
        }
    }

    private record Event(long at, long number, Runnable action) {}
}
