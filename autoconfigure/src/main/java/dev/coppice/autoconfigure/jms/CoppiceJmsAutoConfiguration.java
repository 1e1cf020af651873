package dev.coppice.autoconfigure.jms;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.messaging.Listeners;
import dev.coppice.autoconfigure.messaging.RegistryReplacer;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import jakarta.jms.Session;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.config.JmsListenerConfigUtils;
import org.springframework.jms.listener.AbstractMessageListenerContainer;

/** Covers {@code @JmsListener} methods, and the containers that are beans. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnClass({AbstractMessageListenerContainer.class, Session.class})
@ConditionalOnIntegration("jms")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceJmsAutoConfiguration {

    @Bean
    static RegistryReplacer coppiceJmsRegistryReplacer() {
        return new RegistryReplacer(JmsListenerConfigUtils.JMS_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME, JmsRegistry.class);
    }

    @Bean
    static JmsSends coppiceJmsSends(ObjectProvider<Propagation> propagation) {
        return new JmsSends(propagation);
    }

    @Bean
    JmsContainers coppiceJmsContainers(
            TaskRuntime runtime, CoppiceProperties properties, ListableBeanFactory beans) {
        return new JmsContainers(
                new Listeners(runtime, "jms", properties.jms(), properties.propagation().accept()), beans);
    }
}
