package dev.coppice.autoconfigure.kafka;

import dev.coppice.autoconfigure.messaging.ListenerErrorHandlers;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Covers each container that it makes. */
final class KafkaRegistry extends KafkaListenerEndpointRegistry {

    private final ObjectProvider<KafkaContainers> containers;

    KafkaRegistry(ObjectProvider<KafkaContainers> containers) {
        this.containers = containers;
    }

    @Override
    protected MessageListenerContainer createListenerContainer(
            KafkaListenerEndpoint endpoint, KafkaListenerContainerFactory<?> factory) {
        if (endpoint instanceof MethodKafkaListenerEndpoint<?, ?> method) {
            ListenerErrorHandlers.guard(method, KafkaListenerErrorHandler.class, method::setErrorHandler);
        }
        MessageListenerContainer made = super.createListenerContainer(endpoint, factory);
        if (made instanceof AbstractMessageListenerContainer<?, ?> container) {
            containers.getObject().cover(container);
        }
        return made;
    }
}
