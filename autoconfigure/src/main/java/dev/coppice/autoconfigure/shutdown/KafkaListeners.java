package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.kafka.ConsumerSettings;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Loaded only where Spring for Apache Kafka is. */
final class KafkaListeners {

    private KafkaListeners() {}

    /** Otherwise a container works through its whole poll. It reads the setting when it starts. */
    static void stopAfterTheCurrentRecord(ApplicationContext context) {
        Stream<Object> annotated = context.getBeansOfType(KafkaListenerEndpointRegistry.class, false, false).values()
                .stream().flatMap(registry -> registry.getListenerContainers().stream());
        Stream<?> declared =
                context.getBeansOfType(AbstractMessageListenerContainer.class, false, false).values().stream();
        Stream.concat(annotated, declared).forEach(each -> {
            if (each instanceof AbstractMessageListenerContainer<?, ?> container && !commitsByItself(container)) {
                container.getContainerProperties().setStopImmediate(true);
            }
        });
    }

    /** Such a consumer commits all that it has polled when it closes, so the rest of the poll would be lost. */
    private static boolean commitsByItself(AbstractMessageListenerContainer<?, ?> container) {
        Object setting = ConsumerSettings.find(container, ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG);
        return setting != null && !setting.toString().strip().equalsIgnoreCase("false");
    }
}
