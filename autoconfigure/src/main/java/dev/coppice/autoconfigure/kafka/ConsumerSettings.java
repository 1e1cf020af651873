package dev.coppice.autoconfigure.kafka;

import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Reads the settings of a container's consumers, as the container does. */
public final class ConsumerSettings {

    private ConsumerSettings() {}

    /** The container's own value, or else its factory's. */
    public static @Nullable Object find(AbstractMessageListenerContainer<?, ?> container, String key) {
        Properties own = container.getContainerProperties().getKafkaConsumerProperties();
        Object setting = own.getOrDefault(key, own.getProperty(key));
        return setting == null && new DirectFieldAccessor(container).getPropertyValue("consumerFactory")
                instanceof ConsumerFactory<?, ?> factory ? factory.getConfigurationProperties().get(key) : setting;
    }
}
