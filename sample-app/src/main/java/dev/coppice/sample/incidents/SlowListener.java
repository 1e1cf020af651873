package dev.coppice.sample.incidents;

import dev.coppice.TaskRuntime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;

/** A Kafka listener that dawdles over its one record. Kafka's own mock consumer stands in for a broker. */
@Configuration(proxyBeanMethods = false)
class SlowListener {

    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    @Bean
    KafkaMessageListenerContainer<String, String> orders(
            TaskRuntime runtime, @Value("${sample.incident-length}") Duration length) {
        ContainerProperties properties = new ContainerProperties(ORDERS.topic());
        properties.setGroupId("sample");
        properties.setPollTimeout(100);
        properties.setMessageListener((MessageListener<String, String>) _ -> runtime.shutdownToken().await(length));
        KafkaMessageListenerContainer<String, String> container = new KafkaMessageListenerContainer<>(
                new DefaultKafkaConsumerFactory<>(
                        Map.of(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, length.toMillis())) {
                    @Override
                    protected Consumer<String, String> createRawConsumer(Map<String, Object> settings) {
                        return withOneRecord();
                    }
                }, properties);
        container.setAutoStartup(false);
        return container;
    }

    private static Consumer<String, String> withOneRecord() {
        MockConsumer<String, String> consumer = new MockConsumer<>("earliest") {
            @Override
            @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It must not hold the lock while it waits.
            public ConsumerRecords<String, String> poll(Duration timeout) {
                LockSupport.parkNanos(timeout.toNanos());
                return super.poll(timeout);
            }
        };
        consumer.schedulePollTask(() -> {
            consumer.updateBeginningOffsets(Map.of(ORDERS, 0L));
            consumer.rebalance(List.of(ORDERS));
            consumer.addRecord(new ConsumerRecord<>(ORDERS.topic(), 0, 0, "key", "order"));
        });
        return consumer;
    }
}
