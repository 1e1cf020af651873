package dev.coppice.autoconfigure.kafka;

import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.messaging.Deliveries;
import dev.coppice.autoconfigure.messaging.Listeners;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.DestinationTopicResolver;
import org.springframework.kafka.support.Acknowledgment;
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
        SlowRecords slow =
                new SlowRecords(Recoveries.areTheApplications(container, beans), deadLetterTopicsOf(container));
        KafkaDeliveries root = new KafkaDeliveries(container, deliveries, polls, slow);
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

    /** Only the listeners that {@code @RetryableTopic} adds have a main one. */
    private Predicate<String> deadLetterTopicsOf(AbstractMessageListenerContainer<?, ?> container) {
        if (!(container.getMainListenerId() instanceof String main)) {
            return _ -> false;
        }
        Map<String, Boolean> known = new ConcurrentHashMap<>();
        ObjectProvider<DestinationTopicResolver> resolvers = beans.getBeanProvider(DestinationTopicResolver.class);
        return topic -> known.computeIfAbsent(topic, _ ->
                resolvers.getIfUnique() instanceof DestinationTopicResolver all
                && all.getDestinationTopicByName(main, topic) instanceof DestinationTopic found && found.isDltTopic());
    }

    /** Each {@code onMessage} takes the records, then perhaps an acknowledgment, and then perhaps the consumer. */
    @SuppressWarnings("unchecked")
    private static MethodInterceptor asAdvice(KafkaDeliveries deliveries) {
        return call -> {
            if (!call.getMethod().getName().equals("onMessage")) {
                return call.proceed();
            }
            @Nullable Object[] arguments = call.getArguments();
            deliveries.deliver(
                    arguments[0] instanceof ConsumerRecord<?, ?> one
                            ? List.of(one) : (Iterable<ConsumerRecord<?, ?>>) Objects.requireNonNull(arguments[0]),
                    arguments.length > 1 && arguments[1] instanceof Acknowledgment ack ? ack : null,
                    arguments[arguments.length - 1] instanceof Consumer<?, ?> consumer ? consumer : null,
                    guarded -> proceed((ProxyMethodInvocation) call, guarded));
            return null;
        };
    }

    /** On a copy, since the application's advice may call again with the same arguments. */
    private static void proceed(ProxyMethodInvocation call, @Nullable Acknowledgment guarded) {
        @Nullable Object[] arguments = call.getArguments().clone();
        if (guarded != null) {
            arguments[1] = guarded;
        }
        try {
            call.invocableClone(arguments).proceed();
        } catch (Throwable thrown) {
            ReflectionUtils.rethrowRuntimeException(thrown);
        }
    }
}
