package dev.coppice.autoconfigure.kafka;

import static java.util.Objects.requireNonNull;

import dev.coppice.snapshot.Finding;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Finds the deliveries that have kept their consumer from polling for half of {@code max.poll.interval.ms}. */
final class PollWatch {

    private static final String INTERVAL = ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG;

    private final Map<Thread, Delivery> underWay = new ConcurrentHashMap<>();

    void during(AbstractMessageListenerContainer<?, ?> container, @Nullable Consumer<?, ?> consumer,
            boolean oneRecord, Runnable work) {
        underWay.put(Thread.currentThread(), new Delivery(container, consumer, oneRecord, System.nanoTime()));
        try {
            work.run();
        } finally {
            underWay.remove(Thread.currentThread());
        }
    }

    /** One for each listener. */
    List<Finding> findings() {
        Map<String, Finding> found = new TreeMap<>();
        for (Delivery delivery : underWay.values()) {
            if (delivery.container.getContainerProperties().getTopicPartitions() != null) {
                continue; // Partitions that are assigned by hand are never rebalanced.
            }
            long allowed = delivery.allowedMillis();
            long used = delivery.millisSincePoll();
            String id = delivery.container.getListenerId();
            if (2 * used >= allowed) {
                found.put(id, new Finding(Finding.Type.SLOW_CONSUMER, id,
                        "Its consumer has not polled for " + used + " ms. At " + allowed + " ms (" + INTERVAL
                                + ") the group rebalances, and delivers the same records again.",
                        remedy(delivery, allowed)));
            }
        }
        return List.copyOf(found.values());
    }

    /** A deadline would not help: a record that it cuts comes again, and has none then. */
    private static String remedy(Delivery delivery, long allowed) {
        return delivery.oneRecord && 4 * delivery.ownMillis() >= allowed
                ? "One record has taken " + delivery.ownMillis() + " ms, so a lower max.poll.records is not enough. "
                        + "Speed up the listener, or raise " + INTERVAL + "."
                : "Lower max.poll.records, so that each poll has less to work through, or raise " + INTERVAL + ".";
    }

    private record Delivery(AbstractMessageListenerContainer<?, ?> container, @Nullable Consumer<?, ?> consumer,
            boolean oneRecord, long since) {
        private static final Object BY_DEFAULT =
                requireNonNull(ConsumerConfig.configDef().defaultValues().get(INTERVAL));

        long allowedMillis() {
            Object setting = Objects.requireNonNullElse(ConsumerSettings.find(container, INTERVAL), BY_DEFAULT);
            return Long.parseLong(setting.toString().strip());
        }

        /** The earlier records of its poll count too. The consumer times that from when the poll began to wait. */
        long millisSincePoll() {
            double seconds = consumer == null ? 0 : consumer.metrics().entrySet().stream()
                    .filter(metric -> metric.getKey().name().equals("last-poll-seconds-ago"))
                    .mapToDouble(metric -> ((Number) metric.getValue().metricValue()).doubleValue()).sum();
            return Math.max(ownMillis(), (long) (seconds * 1000) - container.getContainerProperties().getPollTimeout());
        }

        long ownMillis() {
            return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since);
        }
    }
}
