package dev.coppice.channel;

import org.jspecify.annotations.Nullable;

/** An item could not be sent because its channel or sender is closed, or the channel failed with this one's cause. */
public final class ChannelClosedException extends RuntimeException {

    /** Makes the exception; Coppice and test doubles call this. */
    public ChannelClosedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
