package dev.coppice.autoconfigure.jms;

import jakarta.jms.Message;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.jms.config.JmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpoint;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.config.MethodJmsListenerEndpoint;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.MessageListenerContainer;

/** Covers each container that it makes. */
final class JmsRegistry extends JmsListenerEndpointRegistry {

    private final ObjectProvider<JmsContainers> containers;

    JmsRegistry(ObjectProvider<JmsContainers> containers) {
        this.containers = containers;
    }

    @Override
    protected MessageListenerContainer createListenerContainer(
            JmsListenerEndpoint endpoint, JmsListenerContainerFactory<?> factory) {
        MessageListenerContainer made = super.createListenerContainer(endpoint, factory);
        if (made instanceof AbstractMessageListenerContainer container) {
            containers.getObject().cover(endpoint.getId(), container, getsTheMessage(endpoint));
        }
        return made;
    }

    private static boolean getsTheMessage(JmsListenerEndpoint endpoint) {
        return !(endpoint instanceof MethodJmsListenerEndpoint annotated
                && annotated.getMethod() instanceof Method method)
                || Stream.of(method.getParameterTypes()).anyMatch(Message.class::isAssignableFrom);
    }
}
