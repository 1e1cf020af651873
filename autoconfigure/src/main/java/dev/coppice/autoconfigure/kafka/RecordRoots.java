package dev.coppice.autoconfigure.kafka;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.support.Acknowledgment;

/** Makes each record a root. */
final class RecordRoots<K, V> extends ListenerWrapper<MessageListener<K, V>>
        implements AcknowledgingConsumerAwareMessageListener<K, V> {

    private final KafkaContainers.Around root;

    RecordRoots(MessageListener<K, V> listener, KafkaContainers.Around root) {
        super(listener);
        this.root = root;
    }

    @Override
    public void onMessage(ConsumerRecord<K, V> data) {
        root.deliver(null, () -> delegate.onMessage(data));
    }

    @Override
    public void onMessage(ConsumerRecord<K, V> data, @Nullable Acknowledgment ack) {
        root.deliver(null, () -> delegate.onMessage(data, ack));
    }

    @Override
    public void onMessage(ConsumerRecord<K, V> data, @Nullable Consumer<?, ?> consumer) {
        root.deliver(consumer, () -> delegate.onMessage(data, consumer));
    }

    @Override
    public void onMessage(ConsumerRecord<K, V> data, @Nullable Acknowledgment ack, @Nullable Consumer<?, ?> consumer) {
        root.deliver(consumer, () -> delegate.onMessage(data, ack, consumer));
    }
}
