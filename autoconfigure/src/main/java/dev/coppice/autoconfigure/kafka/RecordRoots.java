package dev.coppice.autoconfigure.kafka;

import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.support.Acknowledgment;

/** Makes each record a root. */
final class RecordRoots<K, V> extends ListenerWrapper<MessageListener<K, V>>
        implements AcknowledgingConsumerAwareMessageListener<K, V> {

    private final KafkaDeliveries deliveries;

    RecordRoots(MessageListener<K, V> listener, KafkaDeliveries deliveries) {
        super(listener);
        this.deliveries = deliveries;
    }

    @Override
    public void onMessage(ConsumerRecord<K, V> data) {
        deliveries.deliver(List.of(data), null, null, _ -> delegate.onMessage(data));
    }

    @Override
    public void onMessage(ConsumerRecord<K, V> data, @Nullable Acknowledgment ack) {
        deliveries.deliver(List.of(data), ack, null, guarded -> delegate.onMessage(data, guarded));
    }

    @Override
    public void onMessage(ConsumerRecord<K, V> data, @Nullable Consumer<?, ?> consumer) {
        deliveries.deliver(List.of(data), null, consumer, _ -> delegate.onMessage(data, consumer));
    }

    @Override
    public void onMessage(ConsumerRecord<K, V> data, @Nullable Acknowledgment ack, @Nullable Consumer<?, ?> consumer) {
        deliveries.deliver(List.of(data), ack, consumer, guarded -> delegate.onMessage(data, guarded, consumer));
    }
}
