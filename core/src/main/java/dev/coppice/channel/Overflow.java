package dev.coppice.channel;

import dev.coppice.OverloadedException;

/** What {@link Sender#send} does when the channel is full. Each case is counted. */
public enum Overflow {
    /** Wait for room, in turn. */
    WAIT,
    /** Throw {@link OverloadedException}. */
    REFUSE,
    /** Discard the oldest buffered item to make room. */
    DROP_OLDEST
}
