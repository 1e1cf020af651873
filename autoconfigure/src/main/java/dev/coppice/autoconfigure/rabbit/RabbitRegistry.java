package dev.coppice.autoconfigure.rabbit;

import dev.coppice.autoconfigure.messaging.ListenerErrorHandlers;
import dev.coppice.autoconfigure.support.Proxies;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.beans.factory.ObjectProvider;

/** Covers each container that it makes, before that is initialised. */
final class RabbitRegistry extends RabbitListenerEndpointRegistry {

    private final ObjectProvider<RabbitContainers> containers;

    RabbitRegistry(ObjectProvider<RabbitContainers> containers) {
        this.containers = containers;
    }

    @Override
    public void registerListenerContainer(
            RabbitListenerEndpoint endpoint, RabbitListenerContainerFactory<?> factory, boolean startImmediately) {
        if (endpoint instanceof MethodRabbitListenerEndpoint method) {
            ListenerErrorHandlers.guard(method, RabbitListenerErrorHandler.class, method::setErrorHandler);
        }
        super.registerListenerContainer(
                endpoint, Proxies.around(RabbitListenerContainerFactory.class, factory, this::make), startImmediately);
    }

    private @Nullable Object make(MethodInvocation call) throws Throwable {
        Object made = call.proceed();
        if (made instanceof AbstractMessageListenerContainer container) {
            containers.getObject().cover(container);
        }
        return made;
    }
}
