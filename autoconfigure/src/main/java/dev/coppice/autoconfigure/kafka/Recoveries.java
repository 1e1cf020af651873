package dev.coppice.autoconfigure.kafka;

import dev.coppice.autoconfigure.messaging.HandedBackException;
import dev.coppice.autoconfigure.support.Proxies;
import java.util.Objects;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.KafkaException;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.DeliveryAttemptAware;
import org.springframework.kafka.listener.SeekUtils;

/**
 * Keeps a record that is handed back from a container's error handler and after-rollback processor, either of which may
 * dead-letter or skip it. The container then commits what came before the record, and stops.
 */
final class Recoveries {

    private Recoveries() {}

    /** Returns true if the application has chosen what becomes of a failed record. Ask before {@link #guard}. */
    static boolean areTheApplications(AbstractMessageListenerContainer<?, ?> container, ListableBeanFactory beans) {
        return container.getCommonErrorHandler() != null
                || (isTransactional(container) && !mayBeTheDefault(container.getAfterRollbackProcessor(), beans));
    }

    /** A container makes its default itself, so that has no identity to compare with. */
    private static boolean mayBeTheDefault(AfterRollbackProcessor<?, ?> processor, ListableBeanFactory beans) {
        return processor.getClass() == DefaultAfterRollbackProcessor.class
                && new DirectFieldAccessor(processor).getPropertyValue("backOff") == SeekUtils.DEFAULT_BACK_OFF
                && !beans.getBeansOfType(AfterRollbackProcessor.class, false, false).containsValue(processor);
    }

    @SuppressWarnings("removal") // The container still honours the older kind of manager.
    private static boolean isTransactional(AbstractMessageListenerContainer<?, ?> container) {
        ContainerProperties properties = container.getContainerProperties();
        return properties.getKafkaAwareTransactionManager() != null || properties.getTransactionManager() != null;
    }

    @SuppressWarnings("unchecked")
    static void guard(AbstractMessageListenerContainer<?, ?> container) {
        boolean transactional = isTransactional(container);
        CommonErrorHandler handler = container.getCommonErrorHandler();
        if (handler != null || !transactional) {
            container.setCommonErrorHandler(Proxies.around(CommonErrorHandler.class,
                    Objects.requireNonNullElseGet(handler, DefaultErrorHandler::new), Recoveries::handle));
        }
        if (transactional) {
            container.setAfterRollbackProcessor(Proxies.around(AfterRollbackProcessor.class,
                    container.getAfterRollbackProcessor(), call -> handedBackIn(call) == null ? call.proceed() : null,
                    DeliveryAttemptAware.class));
        }
    }

    private static @Nullable Exception handedBackIn(MethodInvocation call) {
        for (Object argument : call.getArguments()) {
            if (argument instanceof Exception failure && HandedBackException.isIn(failure)) {
                return failure;
            }
        }
        return null;
    }

    private static @Nullable Object handle(MethodInvocation call) throws Throwable {
        Exception handedBack = handedBackIn(call);
        if (handedBack == null) {
            try {
                return proceed(call);
            } catch (Escape duringARetry) {
                handedBack = duringARetry.handedBack;
            }
        }
        if (call.getMethod().getName().equals("handleOne")) {
            return false;
        }
        throw new KafkaException("Left for the next instance", KafkaException.Level.INFO, handedBack);
    }

    /** The handler of a batch runs the listener again by itself, and would catch an exception of that. */
    private static @Nullable Object proceed(MethodInvocation call) throws Throwable {
        @Nullable Object[] arguments = call.getArguments();
        if (call.getMethod().getName().startsWith("handleBatch")
                && arguments[arguments.length - 1] instanceof Runnable listener) {
            arguments[arguments.length - 1] = (Runnable) () -> {
                try {
                    listener.run();
                } catch (RuntimeException failure) {
                    if (HandedBackException.isIn(failure)) {
                        throw new Escape(failure);
                    }
                    throw failure;
                }
            };
        }
        return call.proceed();
    }

    private static final class Escape extends Error {
        final RuntimeException handedBack;

        Escape(RuntimeException handedBack) {
            this.handedBack = handedBack;
        }
    }
}
