package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.kafka.ConsumerSettings;
import java.util.stream.Stream;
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
            if (each instanceof AbstractMessageListenerContainer<?, ?> container
                    && !ConsumerSettings.commitsByItself(container)) { // It would commit the rest of its poll.
                container.getContainerProperties().setStopImmediate(true);
            }
        });
    }
}
