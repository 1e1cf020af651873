package dev.coppice.autoconfigure.kafka;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.messaging.Listeners;
import dev.coppice.autoconfigure.messaging.RegistryReplacer;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.spi.Extensions;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.KafkaListenerConfigUtils;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Covers {@code @KafkaListener} methods, and the containers that are beans. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnClass(AbstractMessageListenerContainer.class)
@ConditionalOnIntegration("kafka")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceKafkaAutoConfiguration {

    @Bean
    static RegistryReplacer coppiceKafkaRegistryReplacer() {
        return new RegistryReplacer(
                KafkaListenerConfigUtils.KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME, KafkaRegistry.class);
    }

    @Bean
    static KafkaSends coppiceKafkaSends(ObjectProvider<Propagation> propagation) {
        return new KafkaSends(propagation);
    }

    @Bean
    KafkaContainers coppiceKafkaContainers(
            TaskRuntime runtime, CoppiceProperties properties, ListableBeanFactory beans) {
        PollWatch polls = new PollWatch();
        Extensions.of(runtime).addFindings(polls::findings);
        return new KafkaContainers(
                new Listeners(runtime, "kafka", properties.kafka(), properties.propagation().accept()), polls, beans);
    }
}
