package dev.coppice.autoconfigure.redis;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of Redis's stream listeners. */
final class RedisHints extends LibraryHints {
    RedisHints() {
        super(
                List.of(),
                List.of(
                        "org.springframework.data.redis.stream.DefaultStreamMessageListenerContainer",
                        "org.springframework.data.redis.stream.DefaultStreamMessageListenerContainer$TaskSubscription",
                        "org.springframework.data.redis.stream.StreamPollTask"));
    }
}
