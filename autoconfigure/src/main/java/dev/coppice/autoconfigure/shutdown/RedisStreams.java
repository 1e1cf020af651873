package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.redis.StreamListeners;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.Subscription;

/**
 * Stops the listeners of Redis streams. Spring waits neither for the read that is under way nor for its records, which
 * Redis does not send again. It is loaded only where Spring Data Redis is.
 */
final class RedisStreams {

    private static final Duration POLL = Duration.ofMillis(5);

    private RedisStreams() {}

    static CompletableFuture<?> stop(String name, SmartLifecycle container) {
        return ListenerStop.inTheBackground(name, ended -> {
            container.stop();
            awaitEnd(StreamListeners.subscriptionsOf((StreamMessageListenerContainer<?, ?>) container), ended);
        });
    }

    private static CompletableFuture<?> stop(String name, Subscription subscription) {
        return ListenerStop.inTheBackground(name, ended -> awaitEnd(List.of(subscription), ended));
    }

    /** Returns the stops of the subscriptions that are beans, and whose containers are not. */
    static List<ListenerStop> ofLooseSubscriptions(ApplicationContext context) {
        List<Subscription> managed = context.getBeansOfType(StreamMessageListenerContainer.class, false, false).values()
                .stream().flatMap(container -> StreamListeners.subscriptionsOf(container).stream()).toList();
        return context.getBeansOfType(Subscription.class, false, false).entrySet().stream()
                .filter(bean -> !managed.contains(bean.getValue()))
                .map(bean -> new ListenerStop(bean.getKey(), SmartLifecycle.DEFAULT_PHASE, true,
                        () -> stop(bean.getKey(), bean.getValue())))
                .toList();
    }

    /** It keeps cancelling, because a subscription that was only starting forgets that. */
    private static void awaitEnd(List<Subscription> subscriptions, Runnable ended) {
        while (subscriptions.stream().anyMatch(Subscription::isActive)) {
            subscriptions.forEach(Subscription::cancel);
            LockSupport.parkNanos(POLL.toNanos());
        }
        ended.run();
    }
}
