package dev.coppice.autoconfigure.retry;

import java.util.concurrent.TimeUnit;

/**
 * How many retries one host may be sent: one for every ten calls that have lately succeeded, and a few for light
 * traffic. A host that is down earns none. Its {@link Downstream} guards it.
 */
final class RetryBudget {

    private static final double RATIO = 0.1;
    /** The balance returns to this: from below at a fixed rate, and from above as what was earned expires. */
    private static final double FLOOR = 10;
    private static final double REFILL_TIME = TimeUnit.SECONDS.toNanos(2);
    private static final double EXPIRY_TIME = TimeUnit.SECONDS.toNanos(3);

    private double balance = FLOOR;
    private long settledAt;

    RetryBudget(long now) {
        this.settledAt = now;
    }

    void earn(long now) {
        settle(now);
        balance += RATIO;
    }

    boolean hasRoom(long now) {
        settle(now);
        return balance >= 1;
    }

    boolean trySpend(long now) {
        boolean room = hasRoom(now);
        balance -= room ? 1 : 0;
        return room;
    }

    private void settle(long now) {
        long elapsed = now - settledAt;
        settledAt = now;
        balance = balance > FLOOR ? FLOOR + (balance - FLOOR) * Math.exp(-elapsed / EXPIRY_TIME)
                : Math.min(FLOOR, balance + elapsed / REFILL_TIME);
    }
}
