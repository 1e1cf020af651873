package dev.coppice.autoconfigure.kafka;

import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.BatchAcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.support.Acknowledgment;

/** Makes each batch a root. */
final class BatchRoots<K, V> extends ListenerWrapper<BatchMessageListener<K, V>>
        implements BatchAcknowledgingConsumerAwareMessageListener<K, V> {

    private final KafkaDeliveries deliveries;

    BatchRoots(BatchMessageListener<K, V> listener, KafkaDeliveries deliveries) {
        super(listener);
        this.deliveries = deliveries;
    }

    @Override
    public void onMessage(List<ConsumerRecord<K, V>> data) {
        deliveries.deliver(data, null, null, _ -> delegate.onMessage(data));
    }

    @Override
    public void onMessage(List<ConsumerRecord<K, V>> data, @Nullable Acknowledgment ack) {
        deliveries.deliver(data, ack, null, guarded -> delegate.onMessage(data, guarded));
    }

    @Override
    public void onMessage(List<ConsumerRecord<K, V>> data, @Nullable Consumer<?, ?> consumer) {
        deliveries.deliver(data, null, consumer, _ -> delegate.onMessage(data, consumer));
    }

    @Override
    public void onMessage(
            List<ConsumerRecord<K, V>> data, @Nullable Acknowledgment ack, @Nullable Consumer<?, ?> consumer) {
        deliveries.deliver(data, ack, consumer, guarded -> delegate.onMessage(data, guarded, consumer));
    }

    @Override
    public void onMessage(ConsumerRecords<K, V> data, @Nullable Acknowledgment ack, Consumer<K, V> consumer) {
        deliveries.deliver(data, ack, consumer, guarded -> delegate.onMessage(data, guarded, consumer));
    }

    @Override
    public boolean wantsPollResult() {
        return delegate.wantsPollResult();
    }
}
