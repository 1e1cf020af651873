package dev.coppice.autoconfigure.kafka;

import dev.coppice.Action;
import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.messaging.Deliveries;
import dev.coppice.autoconfigure.messaging.Listeners;
import java.util.Objects;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.util.ReflectionUtils;

/** Puts the root around a container's listener, inside the application's interceptors, advice and transaction. */
record KafkaContainers(Listeners listeners, PollWatch polls, ListableBeanFactory beans)
        implements SmartInitializingSingleton, ApplicationListener<ContextRefreshedEvent> {

    @Override
    public void afterSingletonsInstantiated() {
        for (AbstractMessageListenerContainer<?, ?> container
                : beans.getBeansOfType(AbstractMessageListenerContainer.class, false, false).values()) {
            cover(container);
        }
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        listeners.warnOfUnknownIds();
    }

    void cover(AbstractMessageListenerContainer<?, ?> container) {
        String id = container.getListenerId();
        if (!AsyncRepliesAware.class.isAssignableFrom(DelegatingMessageListener.class)) {
            // Such a container does not look through a wrapper, and would commit an async listener too early.
            LogFactory.getLog("dev.coppice").warn("The deliveries of '" + id + "' are no roots, and have no deadline. "
                    + "That takes Spring for Apache Kafka 4.0.5 or later.");
            beans.getBeanProvider(Coverage.class).ifUnique(
                    coverage -> coverage.addGap("Kafka listeners", "Spring for Apache Kafka is older than 4.0.5"));
            return;
        }
        Deliveries deliveries =
                listeners.add(id, Objects.requireNonNullElse(container.getMainListenerId(), id), container);
        Around root = (consumer, delivery) -> polls.during(container, consumer, () -> deliveries.run(delivery));
        ContainerProperties properties = container.getContainerProperties();
        Advice[] own = properties.getAdviceChain();
        if (own.length > 0) { // A wrapper would be advised a second time.
            properties.setAdviceChain(Stream.concat(Stream.of(own), Stream.of(asAdvice(root))).toArray(Advice[]::new));
        } else if (properties.getMessageListener() instanceof BatchMessageListener<?, ?> batches) {
            properties.setMessageListener(new BatchRoots<>(batches, root));
        } else if (properties.getMessageListener() instanceof MessageListener<?, ?> records) {
            properties.setMessageListener(new RecordRoots<>(records, root));
        }
        Recoveries.guard(container);
    }

    private static MethodInterceptor asAdvice(Around root) {
        return call -> {
            if (!call.getMethod().getName().equals("onMessage")) {
                return call.proceed();
            }
            Object last = call.getArguments()[call.getArguments().length - 1];
            root.deliver(last instanceof Consumer<?, ?> consumer ? consumer : null, () -> {
                try {
                    call.proceed();
                } catch (Throwable thrown) {
                    ReflectionUtils.rethrowRuntimeException(thrown);
                }
            });
            return null;
        };
    }

    /** What goes around one delivery. Only some listeners are told their consumer. */
    interface Around {
        void deliver(@Nullable Consumer<?, ?> consumer, Action<RuntimeException> delivery);
    }
}
