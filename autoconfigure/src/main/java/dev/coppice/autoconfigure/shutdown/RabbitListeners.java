package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.settings.SettingsBinder;
import java.time.Duration;
import java.util.stream.Stream;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.context.ApplicationContext;

/** Loaded only where Spring AMQP is. */
final class RabbitListeners {

    private RabbitListeners() {}

    /**
     * Otherwise a container works through all that it has prefetched, as it must if that is already acknowledged. And
     * after 5 s it would close the channel under its listener, whose message would then be handled twice.
     */
    static void stopAfterTheCurrentMessage(ApplicationContext context, Duration budget) {
        boolean force =
                SettingsBinder.isOn(context.getEnvironment(), "spring.rabbitmq.listener.simple.force-stop", true);
        Stream<Object> annotated = context.getBeansOfType(RabbitListenerEndpointRegistry.class, false, false).values()
                .stream().flatMap(registry -> registry.getListenerContainers().stream());
        Stream<?> declared =
                context.getBeansOfType(AbstractMessageListenerContainer.class, false, false).values().stream();
        Stream.concat(annotated, declared).forEach(each -> {
            if (each instanceof AbstractMessageListenerContainer container) {
                container.setShutdownTimeout(budget.toMillis());
                if (container instanceof DirectMessageListenerContainer) {
                    // It hands back what it has prefetched anyway. If forced, an idle one waits out its whole timeout.
                    container.setForceStop(false);
                } else if (force && container.getAcknowledgeMode() != AcknowledgeMode.NONE) {
                    container.setForceStop(true);
                }
            }
        });
    }
}
