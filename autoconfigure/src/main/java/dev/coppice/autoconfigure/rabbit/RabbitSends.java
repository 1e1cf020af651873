package dev.coppice.autoconfigure.rabbit;

import dev.coppice.autoconfigure.messaging.Sends;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Sees what a template bean sends. */
final class RabbitSends implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof RabbitTemplate template) {
            template.addBeforePublishPostProcessors(message -> {
                Sends.begin("RabbitMQ");
                return message;
            });
        }
        return bean;
    }
}
