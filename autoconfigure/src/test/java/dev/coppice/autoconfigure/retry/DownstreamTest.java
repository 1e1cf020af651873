package dev.coppice.autoconfigure.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.Priority;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host's budget and throttle, under random traffic on a simulated clock. */
class DownstreamTest {

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final SplittableRandom random = new SplittableRandom(1);
    private long now;

    private void forEachArrival(double rate, int seconds, Runnable arrival) {
        long end = now + seconds * SECOND;
        for (; now < end; now += (long) (random.nextExponential() / rate * SECOND)) {
            arrival.run();
        }
    }

    /** Makes up to three attempts at each request, and returns how many retries were sent and how many held back. */
    private int[] retry(RetryBudget budget, double rate, int seconds, double failing) {
        int[] retries = new int[2];
        forEachArrival(rate, seconds, () -> {
            if (random.nextDouble() >= failing) {
                budget.earn(now);
                return;
            }
            for (int attempt = 2; attempt <= 3; attempt++) {
                boolean sent = budget.trySpend(now);
                retries[sent ? 0 : 1]++;
                if (sent && random.nextDouble() >= failing) {
                    return;
                }
            }
        });
        return retries;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 20, 100, 500})
    void noRetryOfAPassingFaultIsHeldBack(int rate) {
        int[] retries = retry(new RetryBudget(now), rate, 600, 0.05);

        assertThat(retries[0]).isPositive();
        assertThat(retries[1]).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {15, 60, 500})
    void anOutageAfterALongHealthyTimeAddsUnderAFifth(int rate) {
        RetryBudget budget = new RetryBudget(now);
        retry(budget, rate, 600, 0);

        assertThat(retry(budget, rate, 10, 1)[0]).isBetween(10, rate * 10 / 5);
    }

    @Test
    void aHostThatFailsHalfOfItsCallsGetsUnderATenthMore() {
        assertThat(retry(new RetryBudget(now), 100, 100, 0.5)[0]).isBetween(400, 1000);
    }

    /** The host takes {@code capacity} a second, whatever their priority. Returns the part of each that was sent. */
    private Map<Priority, Double> throttle(double rate, double capacity) {
        ClientThrottle throttle = new ClientThrottle(now);
        Map<Priority, Double> sent = new EnumMap<>(Priority.class);
        long[] freeAt = {now};
        forEachArrival(3 * rate, 100, () -> {
            Priority priority = Priority.values()[random.nextInt(3)];
            Supplier<ClientThrottle.Flow> flow = () -> new ClientThrottle.Flow("GET /stock", priority, null);
            if (throttle.refuse(priority, flow, random.nextDouble(), now) == null) {
                sent.merge(priority, 1 / (100 * rate), Double::sum);
                boolean refused = freeAt[0] - now > SECOND / 4;
                freeAt[0] = refused ? freeAt[0] : Math.max(now, freeAt[0]) + (long) (SECOND / capacity);
                throttle.noteAnswer(priority, flow, refused ? new Failure("", "503", Duration.ZERO, false) : null, now);
            }
        });
        return sent;
    }

    @Test
    void theLowestPriorityIsThrottledFirst() {
        Map<Priority, Double> sent = throttle(100, 100);

        assertThat(sent.get(Priority.CRITICAL)).isCloseTo(1, within(0.03));
        assertThat(sent.get(Priority.NORMAL)).isGreaterThan(0.9);
        assertThat(sent.get(Priority.SHEDDABLE)).isLessThan(0.25);
    }

    @Test
    void aHostThatTakesMostCallsIsSentAll() {
        assertThat(throttle(100, 240).values()).allSatisfy(part -> assertThat(part).isCloseTo(1, within(0.03)));
    }
}
