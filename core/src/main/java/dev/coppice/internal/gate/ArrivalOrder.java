package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;

/** First come, first served. A full line refuses the newcomer. */
public final class ArrivalOrder implements LineOrder {

    private final WaitQueue<Waiter> queue = new WaitQueue<>();

    @Override
    public Runnable add(Waiter waiter, long now) {
        return queue.add(waiter);
    }

    @Override
    public Waiter next(long now) {
        return queue.first();
    }

    @Override
    public Waiter surplus(long now) {
        return queue.last();
    }
}
