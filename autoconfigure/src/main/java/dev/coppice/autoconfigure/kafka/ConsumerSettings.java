package dev.coppice.autoconfigure.kafka;

import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Reads the settings of a container's consumers, as the container does. */
public final class ConsumerSettings {

    private ConsumerSettings() {}

    /** Returns true if its consumers commit all that they have polled, whether or not that has been handled. */
    public static boolean commitsByItself(AbstractMessageListenerContainer<?, ?> container) {
        Object setting = find(container, ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG);
        return setting != null && !setting.toString().strip().equalsIgnoreCase("false");
    }

    /** The container's own value, or else its factory's. */
    static @Nullable Object find(AbstractMessageListenerContainer<?, ?> container, String key) {
        Properties own = container.getContainerProperties().getKafkaConsumerProperties();
        Object setting = own.getOrDefault(key, own.getProperty(key));
        return setting == null && new DirectFieldAccessor(container).getPropertyValue("consumerFactory")
                instanceof ConsumerFactory<?, ?> factory ? factory.getConfigurationProperties().get(key) : setting;
    }
}
