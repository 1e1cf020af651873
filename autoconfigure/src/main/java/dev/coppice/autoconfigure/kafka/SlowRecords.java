package dev.coppice.autoconfigure.kafka;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Remembers the records at which a listener has timed out, so that a later attempt can run without the deadline. A
 * batch is known by its first record in each partition, since a new poll may end elsewhere. One thread at a time
 * works on a partition.
 */
final class SlowRecords {

    /** As often as Spring's error handlers try by default. A handler that tries more often may never give up. */
    private static final int WITH_A_HANDLER = 10;

    private final int allowedTimeouts;
    private final Predicate<String> isDeadLetterTopic;
    private final Map<TopicPartition, Timeouts> latest = new ConcurrentHashMap<>();

    /** Spring's default would drop a record that keeps timing out, and send a dead letter to its topic for ever. */
    SlowRecords(boolean applicationHandlesFailures, Predicate<String> isDeadLetterTopic) {
        this.allowedTimeouts = applicationHandlesFailures ? WITH_A_HANDLER : 1;
        this.isDeadLetterTopic = isDeadLetterTopic;
    }

    boolean mayHaveADeadline(Iterable<? extends ConsumerRecord<?, ?>> records) {
        for (ConsumerRecord<?, ?> record : records) {
            if (isDeadLetterTopic.test(record.topic()) || timeoutsOf(record) >= allowedTimeouts) {
                return false;
            }
        }
        return true;
    }

    private int timeoutsOf(ConsumerRecord<?, ?> record) {
        return latest.get(partitionOf(record)) instanceof Timeouts known && known.offset == record.offset()
                ? known.count : 0;
    }

    void add(Iterable<? extends ConsumerRecord<?, ?>> records) {
        Map<TopicPartition, Timeouts> first = new HashMap<>();
        records.forEach(record ->
                first.computeIfAbsent(partitionOf(record), _ -> new Timeouts(record.offset(), timeoutsOf(record) + 1)));
        latest.putAll(first);
    }

    private static TopicPartition partitionOf(ConsumerRecord<?, ?> record) {
        return new TopicPartition(record.topic(), record.partition());
    }

    private record Timeouts(long offset, int count) {}
}
