package dev.coppice.internal.limit;

import dev.coppice.internal.adaptive.AdaptiveCapacity;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.timer.Timers;

/**
 * What can be chosen for a limit.
 *
 * @param permits of an adaptive limit, the ceiling
 * @param maxWait in nanoseconds
 * @param maxWaitersSet whether somebody has set that bound, as opposed to leaving it at its default
 * @param maxWaitSet the same
 */
public record LimitSettings(
        int permits, boolean adaptive, int maxWaiters, long maxWait, boolean maxWaitersSet, boolean maxWaitSet) {

    LimitSettings withPermits(int other) {
        return new LimitSettings(other, adaptive, maxWaiters, maxWait, maxWaitersSet, maxWaitSet);
    }

    Capacity newCapacity(Timers clock) {
        return adaptive
                ? new AdaptiveCapacity(permits, AdaptiveCapacity.wallClockOffset(clock))
                : new Capacity.Fixed(permits);
    }
}
