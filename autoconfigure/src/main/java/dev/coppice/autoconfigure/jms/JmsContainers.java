package dev.coppice.autoconfigure.jms;

import dev.coppice.autoconfigure.messaging.Deliveries;
import dev.coppice.autoconfigure.messaging.Listeners;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

/** Wraps a container's listener, since JMS containers have no advice chain. What it throws rolls the session back. */
record JmsContainers(Listeners listeners, ListableBeanFactory beans)
        implements SmartInitializingSingleton, ApplicationListener<ContextRefreshedEvent> {

    @Override
    public void afterSingletonsInstantiated() {
        beans.getBeansOfType(AbstractMessageListenerContainer.class, false, false).forEach(this::cover);
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        listeners.warnOfUnknownIds();
    }

    @SuppressWarnings("unchecked") // As the container itself calls it.
    void cover(String id, AbstractMessageListenerContainer container) {
        Deliveries deliveries = listeners.add(id, container);
        if (container.getMessageListener() instanceof SessionAwareMessageListener<?> listener) {
            SessionAwareMessageListener<Message> ofAny = (SessionAwareMessageListener<Message>) listener;
            container.setupMessageListener((SessionAwareMessageListener<Message>) (message, session) ->
                    deliveries.<JMSException>run(() -> ofAny.onMessage(message, session)));
        } else if (container.getMessageListener() instanceof MessageListener listener) {
            container.setupMessageListener(
                    (MessageListener) message -> deliveries.run(() -> listener.onMessage(message)));
        }
    }
}
