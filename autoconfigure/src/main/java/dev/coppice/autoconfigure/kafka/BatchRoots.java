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

    private final KafkaContainers.Around root;

    BatchRoots(BatchMessageListener<K, V> listener, KafkaContainers.Around root) {
        super(listener);
        this.root = root;
    }

    @Override
    public void onMessage(List<ConsumerRecord<K, V>> data) {
        root.deliver(null, () -> delegate.onMessage(data));
    }

    @Override
    public void onMessage(List<ConsumerRecord<K, V>> data, @Nullable Acknowledgment ack) {
        root.deliver(null, () -> delegate.onMessage(data, ack));
    }

    @Override
    public void onMessage(List<ConsumerRecord<K, V>> data, @Nullable Consumer<?, ?> consumer) {
        root.deliver(consumer, () -> delegate.onMessage(data, consumer));
    }

    @Override
    public void onMessage(
            List<ConsumerRecord<K, V>> data, @Nullable Acknowledgment ack, @Nullable Consumer<?, ?> consumer) {
        root.deliver(consumer, () -> delegate.onMessage(data, ack, consumer));
    }

    @Override
    public void onMessage(ConsumerRecords<K, V> data, @Nullable Acknowledgment ack, Consumer<K, V> consumer) {
        root.deliver(consumer, () -> delegate.onMessage(data, ack, consumer));
    }

    @Override
    public boolean wantsPollResult() {
        return delegate.wantsPollResult();
    }
}
