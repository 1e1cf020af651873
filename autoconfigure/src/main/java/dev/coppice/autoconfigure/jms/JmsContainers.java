package dev.coppice.autoconfigure.jms;

import dev.coppice.Action;
import dev.coppice.autoconfigure.messaging.Deliveries;
import dev.coppice.autoconfigure.messaging.HandedBackException;
import dev.coppice.autoconfigure.messaging.Listeners;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.time.Duration;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.jms.listener.SimpleMessageListenerContainer;

/** Wraps a container's listener, since JMS containers have no advice chain. What it throws rolls the session back. */
record JmsContainers(Listeners listeners, ListableBeanFactory beans)
        implements SmartInitializingSingleton, ApplicationListener<ContextRefreshedEvent> {

    private static final Duration HEAD_START = Duration.ofMillis(250);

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
                    JmsContainers.<JMSException>run(container, deliveries, () -> ofAny.onMessage(message, session)));
        } else if (container.getMessageListener() instanceof MessageListener listener) {
            container.setupMessageListener(
                    (MessageListener) message -> run(container, deliveries, () -> listener.onMessage(message)));
        }
    }

    /**
     * A rollback can restart a session that is being stopped, as Artemis's does. The message then comes again, and a
     * simple container rejects it as fast as it comes, until the broker dead-letters it. So its consumers are closed
     * first. That ends only after this delivery has, so it gets a head start on another thread.
     */
    private static <X extends Throwable> void run(
            AbstractMessageListenerContainer container, Deliveries deliveries, Action<X> delivery) throws X {
        try {
            deliveries.run(delivery);
        } catch (HandedBackException handedBack) {
            if (container instanceof SimpleMessageListenerContainer) {
                giveAHeadStart(Thread.ofVirtual().start(container::shutdown));
            }
            throw handedBack;
        }
    }

    private static void giveAHeadStart(Thread closer) {
        try {
            closer.join(HEAD_START);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }
}
