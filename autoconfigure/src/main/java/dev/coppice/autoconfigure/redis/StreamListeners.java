package dev.coppice.autoconfigure.redis;

import static java.util.Objects.requireNonNull;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.messaging.Deliveries;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.data.redis.connection.stream.Record;
import org.springframework.data.redis.stream.StreamListener;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.Subscription;

/**
 * Makes each record of a stream's listener a root, if its container or its subscription is a bean. Spring has no hook
 * for that, and a listener is often registered before its bean exists, so this replaces fields.
 */
public final class StreamListeners implements BeanPostProcessor {

    private static final String SPRINGS =
            Subscription.class.getPackageName() + ".DefaultStreamMessageListenerContainer";
    private static final String SUBSCRIPTIONS = "subscriptions";
    private static final String LISTENER = "task.listener";

    private final ObjectProvider<TaskRuntime> runtime;

    StreamListeners(ObjectProvider<TaskRuntime> runtime) {
        this.runtime = runtime;
    }

    /** Returns the subscriptions of a container, or none if it is not Spring's own. */
    @SuppressWarnings("unchecked")
    public static List<Subscription> subscriptionsOf(StreamMessageListenerContainer<?, ?> container) {
        return isSprings(container) ? List.copyOf((List<Subscription>) requireNonNull(
                new DirectFieldAccessor(container).getPropertyValue(SUBSCRIPTIONS))) : List.of();
    }

    private static boolean isSprings(Object bean) {
        return bean.getClass().getName().startsWith(SPRINGS);
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof StreamMessageListenerContainer<?, ?> container && isSprings(bean)) {
            List<Subscription> covering = new CopyOnWriteArrayList<>() {
                @Override
                public boolean add(Subscription added) {
                    cover(added, name);
                    return super.add(added);
                }
            };
            subscriptionsOf(container).forEach(covering::add);
            new DirectFieldAccessor(container).setPropertyValue(SUBSCRIPTIONS, covering);
        } else if (bean instanceof Subscription subscription && isSprings(bean)) {
            cover(subscription, name);
        }
        return bean;
    }

    private void cover(Subscription subscription, String name) {
        DirectFieldAccessor fields = new DirectFieldAccessor(subscription);
        if (fields.getPropertyValue(LISTENER) instanceof StreamListener<?, ?> own && !(own instanceof Rooted<?, ?>)) {
            Deliveries deliveries =
                    new Deliveries(runtime.getObject(), name, Duration.ZERO, false, subscription::cancel);
            fields.setPropertyValue(LISTENER, new Rooted<>(own, deliveries));
        }
    }

    private record Rooted<K, V extends Record<K, ?>>(StreamListener<K, V> listener, Deliveries deliveries)
            implements StreamListener<K, V> {

        @Override
        public void onMessage(V record) {
            deliveries.notRedeliverable("Redis does not send a record again").run(() -> listener.onMessage(record));
        }
    }
}
