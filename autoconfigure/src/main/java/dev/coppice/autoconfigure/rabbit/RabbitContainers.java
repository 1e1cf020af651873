package dev.coppice.autoconfigure.rabbit;

import static java.util.Objects.requireNonNull;

import dev.coppice.DeadlineExceededException;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskCancelledException;
import dev.coppice.autoconfigure.messaging.Deliveries;
import dev.coppice.autoconfigure.messaging.Delivery;
import dev.coppice.autoconfigure.messaging.HandedBackException;
import dev.coppice.autoconfigure.messaging.Listeners;
import dev.coppice.autoconfigure.propagation.CallContext;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Puts the root at the end of a container's advice chain. So each attempt of a retry has a deadline of its own, and the
 * application's advice runs outside the cancelled tree.
 */
record RabbitContainers(Listeners listeners) implements ApplicationListener<ContextRefreshedEvent> {

    private static final String HANDED_BACK = HandedBackException.class.getName();

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        listeners.warnOfUnknownIds();
    }

    void cover(AbstractMessageListenerContainer container) {
        Deliveries deliveries = listeners.add(container.getListenerId(), container);
        DirectFieldAccessor fields = new DirectFieldAccessor(container);
        Advice[] own = (Advice[]) requireNonNull(fields.getPropertyValue("adviceChain"));
        boolean attemptsAreBounded = Boolean.FALSE.equals(fields.getPropertyValue("defaultRequeueRejected"))
                || Stream.of(own).anyMatch(advice -> advice.getClass().getSimpleName().startsWith("StatefulRetry"));
        MethodInterceptor root = call -> {
            List<Message> messages = messagesOf(call);
            Delivery delivery = switch (container.getAcknowledgeMode()) {
                case NONE -> deliveries.notRedeliverable("its acknowledge mode is none");
                case MANUAL -> deliveries.notRedeliverable("it acknowledges manually, or returns a future");
                case AUTO -> deliveries.redeliverable(attemptsAreBounded || !anyIsRedelivered(messages));
            };
            return deliver(call, messages, delivery.withContextOf(messages, message ->
                    message.getMessageProperties().getHeaders().get(CallContext.HEADER) instanceof String context
                            ? context : null));
        };
        container.setAdviceChain(Stream.concat(Stream.of(own).flatMap(RabbitContainers::bypassed), Stream.of(root))
                .toArray(Advice[]::new));
    }

    @SuppressWarnings("unchecked")
    private static List<Message> messagesOf(MethodInvocation call) {
        Object data = requireNonNull(call.getArguments()[1]);
        return data instanceof Message one ? List.of(one) : (List<Message>) data;
    }

    /** A message that is requeued after its deadline would otherwise come for ever. */
    private static boolean anyIsRedelivered(List<Message> messages) {
        return messages.stream()
                .anyMatch(message -> Boolean.TRUE.equals(message.getMessageProperties().isRedelivered()));
    }

    /** Any other exception than the container's own would make it restart its consumer. */
    @SuppressWarnings("removal") // Its successor is not in Spring AMQP 4.0.
    private static @Nullable Object deliver(MethodInvocation call, List<Message> messages, Delivery delivery)
            throws Throwable {
        try {
            delivery.<Throwable>run(call::proceed);
            return null;
        } catch (HandedBackException | DeadlineExceededException | TaskCancelledException | TaskAbortedException cut) {
            throw new org.springframework.amqp.rabbit.support.ListenerExecutionFailedException(
                    "Listener was cancelled",
                    cut instanceof HandedBackException ? new ImmediateRequeueAmqpException(cut) : cut,
                    messages.toArray(Message[]::new));
        }
    }

    /** A retry would end in its recoverer, which dead-letters. So a message that is handed back goes around it. */
    private static Stream<Advice> bypassed(Advice advice) {
        if (!advice.getClass().getSimpleName().endsWith("RetryOperationsInterceptor")) {
            return Stream.of(advice);
        }
        MethodInterceptor outside = call -> {
            AtomicReference<@Nullable Exception> handedBack = new AtomicReference<>();
            ((ProxyMethodInvocation) call).setUserAttribute(HANDED_BACK, handedBack);
            Object result = call.proceed();
            if (handedBack.get() instanceof Exception around) {
                throw around;
            }
            return result;
        };
        return Stream.of(outside, advice, (MethodInterceptor) RabbitContainers::insideARetry);
    }

    @SuppressWarnings("unchecked")
    private static @Nullable Object insideARetry(MethodInvocation call) throws Throwable {
        Object handedBack = requireNonNull(((ProxyMethodInvocation) call).getUserAttribute(HANDED_BACK));
        try {
            return call.proceed();
        } catch (RuntimeException failure) {
            if (!HandedBackException.isIn(failure)) {
                throw failure;
            }
            ((AtomicReference<Exception>) handedBack).set(failure);
            return null;
        }
    }
}
