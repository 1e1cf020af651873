package dev.coppice.autoconfigure.jms;

import dev.coppice.Action;
import dev.coppice.autoconfigure.messaging.Deliveries;
import dev.coppice.autoconfigure.messaging.Delivery;
import dev.coppice.autoconfigure.messaging.HandedBackException;
import dev.coppice.autoconfigure.messaging.Listeners;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.AbstractPollingMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.jms.listener.SimpleMessageListenerContainer;
import org.springframework.jms.support.JmsUtils;
import org.springframework.transaction.support.ResourceTransactionManager;

/** Wraps a container's listener, since JMS containers have no advice chain. What it throws rolls the session back. */
record JmsContainers(Listeners listeners, ListableBeanFactory beans)
        implements SmartInitializingSingleton, ApplicationListener<ContextRefreshedEvent> {

    private static final Duration HEAD_START = Duration.ofMillis(250);

    @Override
    public void afterSingletonsInstantiated() {
        beans.getBeansOfType(AbstractMessageListenerContainer.class, false, false)
                .forEach((name, container) -> cover(name, container, true));
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        listeners.warnOfUnknownIds();
    }

    /** A listener that {@code getsTheMessage} as a JMS object can acknowledge it, unseen. */
    @SuppressWarnings("unchecked") // As the container itself calls it.
    void cover(String id, AbstractMessageListenerContainer container, boolean getsTheMessage) {
        Deliveries deliveries = listeners.add(id, container);
        String risk = whyNotRedeliverable(container, getsTheMessage);
        Function<Message, Delivery> next = message -> (risk != null ? deliveries.notRedeliverable(risk)
                : deliveries.redeliverable(deliveries.haveADeadline() && !isRedelivered(message)))
                .withContextOf(List.of(message), JmsContainers::contextOf);
        if (container instanceof SimpleMessageListenerContainer) {
            // Its sessions stop one by one. Meanwhile the others would reject messages until the broker drops them.
            container.setAcceptMessagesWhileStopping(true);
        }
        if (container.getMessageListener() instanceof SessionAwareMessageListener<?> listener) {
            SessionAwareMessageListener<Message> ofAny = (SessionAwareMessageListener<Message>) listener;
            container.setupMessageListener((SessionAwareMessageListener<Message>) (message, session) ->
                    JmsContainers.<JMSException>run(
                            container, next.apply(message), () -> ofAny.onMessage(message, session)));
        } else if (container.getMessageListener() instanceof MessageListener listener) {
            container.setupMessageListener((MessageListener) message ->
                    run(container, next.apply(message), () -> listener.onMessage(message)));
        }
    }

    private static @Nullable String whyNotRedeliverable(
            AbstractMessageListenerContainer container, boolean getsTheMessage) {
        if (container.isSessionTransacted() || receivesInATransaction(container)) {
            return null;
        }
        if (container.getSessionAcknowledgeMode() != Session.CLIENT_ACKNOWLEDGE) {
            return "its session acknowledges automatically";
        }
        return getsTheMessage ? "it can acknowledge by itself" : null;
    }

    /** The manager of another resource, such as a database, does not roll a session back. */
    private static boolean receivesInATransaction(AbstractMessageListenerContainer container) {
        Object manager = container instanceof AbstractPollingMessageListenerContainer
                ? new DirectFieldAccessor(container).getPropertyValue("transactionManager") : null;
        return manager instanceof JmsTransactionManager
                || (manager != null && !(manager instanceof ResourceTransactionManager));
    }

    private static @Nullable String contextOf(Message message) {
        try {
            return message.getStringProperty(JmsSends.PROPERTY);
        } catch (JMSException failure) {
            throw JmsUtils.convertJmsAccessException(failure);
        }
    }

    /** A broker repeats a message that keeps timing out, and may drop it at last. */
    private static boolean isRedelivered(Message message) {
        try {
            return message.getJMSRedelivered();
        } catch (JMSException failure) {
            throw JmsUtils.convertJmsAccessException(failure);
        }
    }

    /**
     * A rollback can restart a session that is being stopped, as Artemis's does. The message then comes again, and is
     * refused as fast as it comes, until the broker dead-letters it. So a simple container's consumers are closed
     * first. That ends only after this delivery has, so it gets a head start on another thread.
     */
    private static <X extends Throwable> void run(
            AbstractMessageListenerContainer container, Delivery delivery, Action<X> work) throws X {
        try {
            delivery.run(work);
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
