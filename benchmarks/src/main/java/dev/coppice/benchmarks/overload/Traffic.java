package dev.coppice.benchmarks.overload;

import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Requests of one sort, which arrive at random whether or not earlier ones have been answered, and their fate. */
final class Traffic {

    private static final double SECOND = 1e9;

    private final String path;
    private final double rate;
    private String tenant = "big";
    private int patienceMillis = 1000;
    private int together = 1;
    private double begins;
    private double ends = Double.MAX_VALUE;
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private boolean whole;
    private double from;
    private double until;

    Traffic(String path, double rate) {
        this.path = path;
        this.rate = rate;
    }

    Traffic of(String name) {
        tenant = name;
        return this;
    }

    /** Its clients wait for 10 s, rather than 1 s. */
    Traffic patient() {
        patienceMillis = 10_000;
        return this;
    }

    Traffic givingUpAfter(int millis) {
        patienceMillis = millis;
        return this;
    }

    /** It is sent only between those seconds. */
    Traffic between(double first, double last) {
        begins = first;
        ends = last;
        return this;
    }

    /** Each arrival is that many requests, and arrivals are evenly spaced. */
    Traffic inBurstsOf(int requests) {
        together = requests;
        return this;
    }

    /** Sends all of {@code traffic} for {@code until} seconds. What starts in the first {@code from} is not counted. */
    static void send(Client client, double from, double until, Traffic... traffic) {
        long start = System.nanoTime();
        try (ExecutorService requests = Executors.newVirtualThreadPerTaskExecutor();
                ExecutorService senders = Executors.newCachedThreadPool()) {
            for (Traffic each : traffic) {
                each.from = from;
                each.until = until;
                senders.execute(() -> each.arrive(client, start, requests));
            }
        }
    }

    private void arrive(Client client, long start, Executor requests) {
        SplittableRandom random = new SplittableRandom((path + tenant).hashCode());
        for (double at = begins; at < Math.min(ends, until);
                at += (together > 1 ? 1 : random.nextExponential()) / rate) {
            long due = start + (long) (at * SECOND);
            while (System.nanoTime() < due) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            double began = at;
            for (int request = 0; request < together; request++) {
                requests.execute(() -> {
                    int status = client.send(path, tenant, patienceMillis);
                    double millis = (System.nanoTime() - due) / 1e6;
                    answers.add(new Answer(began, millis > patienceMillis ? Client.LOST : status, millis));
                });
            }
        }
    }

    /** Has all of its requests count, however early. */
    Traffic countedWhole() {
        whole = true;
        return this;
    }

    private Stream<Answer> counted() {
        return answers.stream().filter(answer -> whole || answer.began >= from);
    }

    /** The requests that were answered well and in time, a second. */
    double goodput() {
        double end = Math.min(ends, until);
        return answers.stream().filter(Answer::isGood).mapToDouble(answer -> answer.began + answer.millis / 1000)
                .filter(ended -> ended >= from && ended < end).count() / (end - from);
    }

    long sent() {
        return counted().count();
    }

    /** With those that are not counted. */
    long sentInAll() {
        return answers.size();
    }

    long refused() {
        return counted().filter(answer -> answer.status == 503).count();
    }

    long unserved() {
        return counted().filter(answer -> !answer.isGood()).count();
    }

    double percentServed() {
        return 100.0 * (sent() - unserved()) / sent();
    }

    /** Of those that were served, in milliseconds. */
    double p99() {
        double[] times = counted().filter(Answer::isGood).mapToDouble(Answer::millis).sorted().toArray();
        return times.length == 0 ? Double.NaN : times[(int) (times.length * 0.99)];
    }

    /** Of all, with those that were given up, in milliseconds. */
    double worst() {
        return counted().mapToDouble(Answer::millis).max().orElseThrow();
    }

    private record Answer(double began, int status, double millis) {

        boolean isGood() {
            return status == 200;
        }
    }
}
