package dev.coppice.autoconfigure.rabbit;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.messaging.Listeners;
import dev.coppice.autoconfigure.messaging.RegistryReplacer;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.amqp.rabbit.config.RabbitListenerConfigUtils;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;

/** Covers {@code @RabbitListener} methods, and the containers that are beans. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnClass(AbstractMessageListenerContainer.class)
@ConditionalOnIntegration("rabbit")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceRabbitAutoConfiguration {

    @Bean
    static RegistryReplacer coppiceRabbitRegistryReplacer() {
        return new RegistryReplacer(
                RabbitListenerConfigUtils.RABBIT_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME, RabbitRegistry.class);
    }

    @Bean
    static RabbitSends coppiceRabbitSends(
            ObjectProvider<ObservationRegistry> observations, ObjectProvider<Propagation> propagation) {
        return new RabbitSends(observations, propagation);
    }

    @Bean
    RabbitContainers coppiceRabbitContainers(TaskRuntime runtime, CoppiceProperties properties) {
        return new RabbitContainers(
                new Listeners(runtime, "rabbit", properties.rabbit(), properties.propagation().accept()));
    }

    /** A container reads its advice chain when it is initialised. */
    @Bean
    static BeanPostProcessor coppiceRabbitPostProcessor(ObjectProvider<RabbitContainers> containers) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof AbstractMessageListenerContainer container) {
                    containers.getObject().cover(container);
                }
                return bean;
            }
        };
    }
}
